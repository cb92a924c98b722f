// A trace in flat arrays. A bar is an index into them; times are nanoseconds.
import {readBlock} from './blocks.js';
import {firstAtLeast, maxOf, minOf} from './numbers.js';

/**
 * @typedef {{first: number, end: number, track: Track, depth: number}} Lane Its bars, in order.
 * @typedef {{name: string, place: number, layer: Layer, lanes: Lane[]}} Track
 * @typedef {{name: string, key: string, times: number[], values: number[], most: number}} Series
 * @typedef {{name: string, place: number, tracks: Track[], counters: Series[]}} Layer
 * @typedef {{from: number, fromTime: number, to: number, toTime: number}} Arrow
 */

const NUMBERS_PER_BAR = 5;
const NUMBERS_PER_ARROW = 4;

export class Trace {
    /**
     * @param {string} source What the names of its blocks begin with.
     * @param {TraceBlock} block
     */
    constructor(source, block) {
        const size = block.bars.length / NUMBERS_PER_BAR;

        this.source = source;
        this.size = size;
        this.names = block.names;
        this.events = block.events;
        this.thinned = block.thinned;
        this.unit = 1 / block.units_per_ns;
        this.grain = block.grain * this.unit;
        this.detailsPerBlock = block.details_per_block;
        this.start = new Float64Array(size);
        this.end = new Float64Array(size);
        this.name = new Uint32Array(size);
        /** Above 1, the bar stands for that many events. */
        this.count = new Uint32Array(size);
        this.details = new Uint32Array(size);
        /** The time that the bars before each were busy. */
        this.busyBefore = new Float64Array(size + 1);
        this.laneNumber = new Uint32Array(size);
        /** @type {Lane[]} */
        this.lanes = [];
        /** @type {Arrow[]} */
        this.arrows = [];
        /** @type {Layer[]} */
        this.layers = block.groups.map(group => ({...group, tracks: [], counters: []}));

        this.readBars(block.bars);
        this.readTracks(block.tracks);
        this.readArrows(block.arrows);
        this.readCounters(block.counters);
        this.layers = this.layers
            .filter(layer => layer.tracks.length || layer.counters.length)
            .sort((a, b) => a.place - b.place);
    }

    /** @param {number[]} numbers */
    readBars(numbers) {
        for (
            let bar = 0, at = 0, time = 0, details = 0;
            bar < this.size;
            bar++, at += NUMBERS_PER_BAR
        ) {
            const merged = numbers[at + 3] > 1;
            time += numbers[at];
            this.start[bar] = time * this.unit;
            time += numbers[at + 1];
            this.end[bar] = time * this.unit;
            this.name[bar] = numbers[at + 2];
            this.count[bar] = numbers[at + 3];
            details += merged ? 0 : numbers[at + 4];
            this.details[bar] = details;
            this.busyBefore[bar + 1] =
                this.busyBefore[bar] + numbers[at + (merged ? 4 : 1)] * this.unit;
        }
    }

    /** @param {TraceBlock['tracks']} tracks */
    readTracks(tracks) {
        let first = 0;
        for (const {group, name, place, lanes} of tracks.filter(track => track.lanes.length)) {
            /** @type {Track} */
            const track = {name, place, layer: this.layers[group], lanes: []};
            for (const [depth, count] of lanes.entries()) {
                track.lanes.push({first, end: first + count, track, depth});
                this.laneNumber.fill(this.lanes.length + depth, first, first + count);
                first += count;
            }
            this.lanes.push(...track.lanes);
            track.layer.tracks.push(track);
        }
        this.layers.forEach(layer => layer.tracks.sort((a, b) => a.place - b.place));
    }

    /** @param {number[]} numbers */
    readArrows(numbers) {
        for (let at = 0, from = 0, to = 0; at < numbers.length; at += NUMBERS_PER_ARROW) {
            from += numbers[at];
            to += numbers[at + 2];
            this.arrows.push({
                from,
                fromTime: this.start[from] + numbers[at + 1] * this.unit,
                to,
                toTime: this.start[to] + numbers[at + 3] * this.unit,
            });
        }
    }

    /** @param {TraceBlock['counters']} counters */
    readCounters(counters) {
        for (const {group, name, key, samples} of counters) {
            const times = [],
                values = [];
            for (let at = 0, time = 0; at < samples.length; at += 2) {
                time += Number(samples[at]);
                times.push(time * this.unit);
                values.push(Number(samples[at + 1]));
            }
            this.layers[group].counters.push({
                name: this.names[name],
                key,
                times,
                values,
                most: maxOf(values, value => value),
            });
        }
    }

    /** @param {number} bar */
    laneOf(bar) {
        return this.lanes[this.laneNumber[bar]];
    }

    /** @param {number} bar */
    nameOf(bar) {
        return this.names[this.name[bar]];
    }

    /**
     * @param {number} bar
     * @returns {Promise<Record<string, unknown>>}
     */
    async argumentsOf(bar) {
        const number = this.details[bar];
        const block = await readBlock(
            `${this.source}-details-${Math.floor(number / this.detailsPerBlock)}`,
        );
        return block[number % this.detailsPerBlock];
    }

    /**
     * The bar of a lane that is at a time or closest to it, and how far away.
     * @param {Lane} lane
     * @param {number} time
     */
    nearest(lane, time) {
        const after = Math.min(firstAtLeast(this.end, time, lane.first, lane.end), lane.end - 1);
        const [bar, distance] = [after, Math.max(after - 1, lane.first)]
            .map(index => [index, Math.max(0, this.start[index] - time, time - this.end[index])])
            .sort((a, b) => a[1] - b[1])[0];
        return {bar, distance};
    }

    /**
     * From the first bar to the last, or the same of the counters too.
     * @param {boolean} withCounters
     */
    extent(withCounters) {
        const ranges = this.lanes.map(lane => [this.start[lane.first], this.end[lane.end - 1]]);
        for (const {times} of withCounters || !ranges.length
            ? this.layers.flatMap(layer => layer.counters)
            : [])
            ranges.push([times[0], times[times.length - 1]]);
        return {from: minOf(ranges, range => range[0]), to: maxOf(ranges, range => range[1])};
    }

    /**
     * The bars whose name holds the text, in order of time, and how many lie before each bar.
     * @param {string} text In lower case.
     */
    search(text) {
        const matches = this.names.map(name => name.toLowerCase().includes(text));
        const before = new Uint32Array(this.size + 1);
        const bars = [];
        for (let bar = 0; bar < this.size; bar++) {
            if (matches[this.name[bar]]) bars.push(bar);
            before[bar + 1] = bars.length;
        }
        return {bars: bars.sort((a, b) => this.start[a] - this.start[b]), before};
    }
}

/** @type {{source: string, trace: Promise<Trace>} | undefined} */
let latestTrace;

/** @param {string} source */
export function readTrace(source) {
    if (!latestTrace || latestTrace.source !== source)
        latestTrace = {
            source,
            trace: readBlock(`${source}-trace`).then(block => new Trace(source, block)),
        };
    return latestTrace.trace;
}
