// What part of a trace is in sight, where its rows lie, and what is selected. It draws nothing.
import {clamp, firstAtLeast} from './numbers.js';

/**
 * @typedef {import('./trace.js').Lane} Lane
 * @typedef {import('./trace.js').Layer} Layer
 * @typedef {import('./trace.js').Series} Series
 * @typedef {import('./trace.js').Track} Track
 * @typedef {{top: number, height: number, layer: Layer, lane?: Lane, series?: Series}} Row
 *     With neither a lane nor a series, it is the layer's heading.
 */

export const LABEL_WIDTH = 232;
export const MAP_HEIGHT = 10;
export const RULER_HEIGHT = 34;
const HEADING_HEIGHT = 24;
const LANE_HEIGHT = 19;
/** A trace of few lanes gets taller ones. */
const TALL_LANE_HEIGHT = 26;
const TALL_LANES_MAX = 14;
/** What a squeezed track gets for all its lanes. */
const SQUEEZED_HEIGHT = 44;
const SERIES_HEIGHT = 38;
/** A layer with more counters than this starts folded. */
const OPEN_COUNTERS_MAX = 8;
const MARGIN = 0.01;

export class TimelineState {
    /**
     * @param {import('./trace.js').Trace} trace
     * @param {[number, number]} window
     * @param {number} deepest A track of more lanes than this starts squeezed.
     */
    constructor(trace, [earliest, latest], deepest) {
        /** @param {{from: number, to: number}} range */
        const padded = range => {
            const from = Math.max(range.from, earliest),
                to = Math.min(range.to, latest);
            const margin = Math.max((to - from) * MARGIN, 1);
            return {from: from - margin, to: to + margin};
        };

        this.trace = trace;
        this.layers = trace.layers;
        this.limits = padded(trace.extent(true));
        this.home = padded(trace.extent(false));
        this.from = this.home.from;
        this.to = this.home.to;
        this.width = LABEL_WIDTH + 1;
        this.height = 0;
        this.scroll = 0;
        this.selected = -1;
        this.allArrows = true;
        /** @type {{bars: number[], before: Uint32Array} | null} */
        this.matches = null;
        /** @type {[number, number] | null} A range of x that is being dragged out on the ruler. */
        this.marking = null;
        this.folded = new Set(
            this.layers.filter(layer => layer.counters.length > OPEN_COUNTERS_MAX),
        );
        this.deepTracks = new Set(
            this.layers
                .flatMap(layer => layer.tracks)
                .filter(track => track.lanes.length > deepest),
        );
        this.squeezed = new Set(this.deepTracks);
        /** @type {Row[]} */
        this.rows = [];
        /** @type {Map<Lane, Row>} */
        this.rowOfLane = new Map();
        this.rowsHeight = 0;
        const lanes = trace.lanes.filter(lane => !this.squeezed.has(lane.track));
        this.laneHeight = lanes.length > TALL_LANES_MAX ? LANE_HEIGHT : TALL_LANE_HEIGHT;
        this.layOut();
    }

    layOut() {
        /** @param {Omit<Row, 'top'>} row */
        const add = row => {
            const placed = {...row, top: this.rowsHeight};
            this.rows.push(placed);
            this.rowsHeight += row.height;
            if (row.lane) this.rowOfLane.set(row.lane, placed);
        };

        this.rows = [];
        this.rowsHeight = 0;
        this.rowOfLane.clear();
        for (const layer of this.layers) {
            add({layer, height: HEADING_HEIGHT});
            if (this.folded.has(layer)) continue;
            for (const track of layer.tracks) {
                const height = this.squeezed.has(track)
                    ? SQUEEZED_HEIGHT / track.lanes.length
                    : this.laneHeight;
                track.lanes.forEach(lane => add({layer, lane, height}));
            }
            layer.counters.forEach(series => add({layer, series, height: SERIES_HEIGHT}));
        }
    }

    /** @param {Layer} layer */
    toggle(layer) {
        if (!this.folded.delete(layer)) this.folded.add(layer);
        this.layOut();
    }

    /** @param {Track} track */
    toggleTrack(track) {
        if (!this.squeezed.delete(track) && this.deepTracks.has(track)) this.squeezed.add(track);
        this.layOut();
    }

    get nsPerPixel() {
        return (this.to - this.from) / (this.width - LABEL_WIDTH);
    }

    /** @param {number} time */
    xOf(time) {
        return LABEL_WIDTH + (time - this.from) / this.nsPerPixel;
    }

    /** @param {number} x */
    timeAt(x) {
        return this.from + (x - LABEL_WIDTH) * this.nsPerPixel;
    }

    /** @param {Row} row */
    yOf(row) {
        return RULER_HEIGHT + row.top - this.scroll;
    }

    /** @param {number} y */
    rowAt(y) {
        return y < RULER_HEIGHT
            ? undefined
            : this.rows.find(row => y >= this.yOf(row) && y < this.yOf(row) + row.height);
    }

    /**
     * The bar within a few pixels of a point, or -1.
     * @param {number} x
     * @param {number} y
     */
    barAt(x, y) {
        const row = this.rowAt(y);
        if (!row || !row.lane || x < LABEL_WIDTH) return -1;
        const {bar, distance} = this.trace.nearest(row.lane, this.timeAt(x));
        return distance <= 3 * this.nsPerPixel ? bar : -1;
    }

    /**
     * @param {number} from
     * @param {number} to
     */
    show(from, to) {
        const length = Math.min(Math.max(to - from, 10), this.limits.to - this.limits.from);
        this.from = clamp((from + to - length) / 2, this.limits.from, this.limits.to - length);
        this.to = this.from + length;
    }

    /**
     * @param {number} factor Below 1 zooms in.
     * @param {number} [pivot] The time that stays in place: else the selection, else the middle.
     */
    zoom(factor, pivot) {
        const chosen = this.trace.start[this.selected];
        const still =
            pivot || (chosen > this.from && chosen < this.to ? chosen : (this.from + this.to) / 2);
        if (factor > 1 || this.to - this.from > 10)
            this.show(still - (still - this.from) * factor, still + (this.to - still) * factor);
    }

    /** @param {number} pixels */
    pan(pixels) {
        const shift = pixels * this.nsPerPixel;
        this.show(this.from + shift, this.to + shift);
    }

    /**
     * Zooms until the bar takes this share of the width.
     * @param {number} bar
     * @param {number} share
     */
    frame(bar, share) {
        const start = this.trace.start[bar],
            end = this.trace.end[bar];
        const margin = (Math.max(end - start, 100 * this.trace.unit) * (1 / share - 1)) / 2;
        this.show(start - margin, end + margin);
    }

    /**
     * Selects a bar, and unfolds, scrolls and pans until it is in sight.
     * @param {number} bar
     */
    reveal(bar) {
        const lane = this.trace.laneOf(bar),
            start = this.trace.start[bar];
        if (this.folded.has(lane.track.layer)) this.toggle(lane.track.layer);

        const row = /** @type {Row} */ (this.rowOfLane.get(lane));
        const half = (this.to - this.from) / 2;
        this.selected = bar;
        this.scroll = clamp(
            this.scroll,
            row.top + 3 * this.laneHeight + RULER_HEIGHT - this.height,
            row.top - 2 * this.laneHeight,
        );
        if (this.trace.end[bar] < this.from || start > this.to)
            this.show(start - half, start + half);
    }

    /**
     * The selection's neighbour, or with none selected the first bar in sight; -1 if there is none.
     * @param {number} right
     * @param {number} down
     */
    neighbour(right, down) {
        const {trace, selected} = this;
        const lanes = [...this.rowOfLane.keys()];
        if (selected < 0) {
            const firsts = lanes
                .filter(lane => /** @type {Row} */ (this.rowOfLane.get(lane)).top >= this.scroll)
                .map(lane => ({
                    lane,
                    bar: firstAtLeast(trace.end, this.from, lane.first, lane.end),
                }));
            const first = firsts.find(
                ({lane, bar}) => bar < lane.end && trace.start[bar] <= this.to,
            );
            return first ? first.bar : -1;
        }

        const lane = trace.laneOf(selected);
        const next = lanes[lanes.indexOf(lane) + down];
        if (right) return clamp(selected + right, lane.first, lane.end - 1);
        return next
            ? trace.nearest(next, Math.max(trace.start[selected], this.from)).bar
            : selected;
    }
}
