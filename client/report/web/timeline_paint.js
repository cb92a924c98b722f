// Draws a TimelineState on a canvas. The work grows with the pixels, not with the events.
import {themeValue} from './dom.js';
import {fixed, instant, rounded} from './format.js';
import {clamp, firstAtLeast, roundStep} from './numbers.js';
import {LABEL_WIDTH, MAP_HEIGHT, RULER_HEIGHT} from './timeline_state.js';

/**
 * @typedef {import('./timeline_state.js').TimelineState} State
 * @typedef {import('./timeline_state.js').Row} PlacedRow
 */

const BAR_COLOURS = 10;
const TICK_SPACING = 130;
const LABELLED_WIDTH = 26;
const MERGED_NAME_WIDTH = 110;
const LABELLED_HEIGHT = 12;
/** More arrows than this hide what they point at. */
const ARROWS_IN_SIGHT_MAX = 250;

/** @type {Map<string, string>} Names whose colour has a meaning. */
const FIXED_COLOURS = new Map([
    ['Computing', 'bar-0'],
    ['Communication', 'bar-2'],
    ['Communication(Not Overlapped)', 'bar-1'],
]);
const WAITING = /wait|synchronize|^Free$|^BAR$/i;

/** @param {string} name */
function colourOfName(name) {
    let hash = 0;
    // Runs of one operator often differ only in a serial number.
    for (const character of name.slice(0, 80).replace(/\d+/g, ''))
        hash = (hash * 31 + character.charCodeAt(0)) % 1000003;
    return WAITING.test(name) ? 'idle' : FIXED_COLOURS.get(name) || `bar-${hash % BAR_COLOURS}`;
}

export class TimelinePainter {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {State} state
     */
    constructor(canvas, state) {
        this.canvas = canvas;
        this.state = state;
        this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
        /** @type {string[]} By the number of a name. */
        this.barColours = [];
        /** @type {Map<string, string>} */
        this.theme = new Map();
        this.arrowsHidden = false;
    }

    /** @param {string} name */
    colour(name) {
        if (!this.theme.has(name)) this.theme.set(name, themeValue(name));
        return /** @type {string} */ (this.theme.get(name));
    }

    /** @param {number} bar */
    barColour(bar) {
        const {trace} = this.state;
        const name = trace.name[bar];
        this.barColours[name] = this.barColours[name] || colourOfName(trace.names[name]);
        return this.barColours[name];
    }

    /**
     * @param {string} colour
     * @param {number} x
     * @param {number} y
     * @param {number} width
     * @param {number} height
     */
    box(colour, x, y, width, height, alpha = 1) {
        this.pen.fillStyle = this.colour(colour);
        this.pen.globalAlpha = alpha;
        this.pen.fillRect(x, y, width, height);
        this.pen.globalAlpha = 1;
    }

    /**
     * Shortens the text to fit.
     * @type {(colour: string, text: string, x: number, y: number, room: number) => void}
     */
    label(colour, text, x, y, room) {
        let shown = text.slice(0, room / 3);
        for (let width; shown && (width = this.pen.measureText(shown).width) > room;)
            shown = shown.slice(0, Math.min(shown.length - 1, (shown.length * room) / width));
        if (shown !== text && shown.length < 4) return;
        this.pen.fillStyle = this.colour(colour);
        this.pen.fillText(shown === text ? text : `${shown.slice(0, -2)}…`, x, y);
    }

    /** @param {string} weight */
    font(weight) {
        this.pen.font = `${weight} 11px ${this.colour('sans')}`;
    }

    /** @type {(bar: number, y: number, height: number, alpha: number) => void} */
    wideBar(bar, y, height, alpha) {
        const {state} = this;
        const {trace} = state;
        const left = Math.max(state.xOf(trace.start[bar]), LABEL_WIDTH);
        const width = Math.min(state.xOf(trace.end[bar]), state.width) - left;
        const colour = this.barColour(bar),
            merged = trace.count[bar] > 1;

        this.box(
            colour,
            left,
            y,
            width > 4 ? width - 0.7 : width,
            height,
            merged ? 0.6 * alpha : alpha,
        );
        if (merged && width > 4) this.box('quiet', left, y + height - 2, width - 0.7, 2, alpha);
        if (width >= LABELLED_WIDTH && height >= LABELLED_HEIGHT) {
            const count = `×${fixed(trace.count[bar])}`;
            const text = !merged
                ? trace.nameOf(bar)
                : width < MERGED_NAME_WIDTH
                  ? count
                  : `${count} ${trace.nameOf(bar)}`;
            const ink = alpha < 1 ? 'quiet' : merged || colour === 'idle' ? 'text' : 'bar-text';
            // A number that is cut short would be another number.
            if (!merged || this.pen.measureText(count).width <= width - 7)
                this.label(ink, text, left + 4, y + height / 2 + 0.5, width - 7);
        }
    }

    /**
     * Bars within one pixel become a line that is as strong as they are busy.
     * @type {(lane: import('./trace.js').Lane, y: number, height: number) => void}
     */
    lane(lane, y, height) {
        const {state} = this;
        const {trace, matches, nsPerPixel} = state;
        let bar = firstAtLeast(trace.end, state.from, lane.first, lane.end);

        while (bar < lane.end && trace.start[bar] <= state.to) {
            const x = Math.floor(state.xOf(trace.start[bar]));
            const wide = trace.end[bar] - trace.start[bar] >= nsPerPixel;
            const next = wide
                ? bar + 1
                : firstAtLeast(trace.end, state.timeAt(x + 1), bar + 1, lane.end);
            const found = matches && matches.before[next] > matches.before[bar];
            const busy = (trace.busyBefore[next] - trace.busyBefore[bar]) / nsPerPixel;

            if (wide) this.wideBar(bar, y, height, matches && !found ? 0.15 : 1);
            else if (matches) this.box(found ? 'accent' : 'idle', x, y, 1, height, found ? 1 : 0.3);
            else this.box(this.barColour(bar), x, y, 1, height, clamp(0.45 + busy, 0, 1));
            bar = next;
        }
    }

    /**
     * A sample holds until the next. A pixel shows the highest of its samples.
     * @type {(series: import('./trace.js').Series, y: number, height: number) => void}
     */
    series({times, values, most}, y, height) {
        const {state, pen} = this;
        const last = times.length - 1;
        let at = Math.max(firstAtLeast(times, state.from, 0, times.length) - 1, 0);
        let right = Math.max(state.xOf(times[at]), LABEL_WIDTH);

        const first = right;

        pen.beginPath();
        while (at <= last && right < state.width) {
            const left = right,
                limit = state.timeAt(left + 1);
            let value = values[at++];
            while (at <= last && times[at] < limit) value = Math.max(value, values[at++]);
            const top = y + height * (1 - clamp(value / most || 0, 0, 1));
            right = at > last ? left + 2 : Math.min(state.xOf(times[at]), state.width);
            pen.lineTo(left, top);
            pen.lineTo(right, top);
        }
        pen.strokeStyle = pen.fillStyle = this.colour('series-0');
        pen.stroke();
        pen.lineTo(right, y + height);
        pen.lineTo(first, y + height);
        pen.globalAlpha = 0.2;
        pen.fill();
        pen.globalAlpha = 1;
    }

    /** @type {(track: import('./trace.js').Track, y: number) => void} */
    trackLabel(track, y) {
        const squeezed = this.state.squeezed.has(track);

        this.label('text', track.name, 20, y, LABEL_WIDTH - 28);
        if (this.state.deepTracks.has(track))
            this.label(
                'quiet',
                `${squeezed ? '▸' : '▾'} ${track.lanes.length} at once`,
                20,
                y + 15,
                LABEL_WIDTH,
            );
    }

    /** @param {PlacedRow} row */
    row(row) {
        const {state} = this;
        const {lane, series, layer, height} = row;
        const y = state.yOf(row),
            middle = y + height / 2 + 0.5;

        if (!lane && !series) {
            this.box('raised', 0, y, state.width, height);
            this.font('600');
            this.label('quiet', state.folded.has(layer) ? '▸' : '▾', 8, middle, 20);
            this.label('text', layer.name, 20, middle, state.width - 30);
            this.font('400');
        } else if (lane) {
            if (state.squeezed.has(lane.track))
                this.lane(lane, y + 1, height > 4 ? height - 1 : height);
            else this.lane(lane, y + 2, height - 2);
            if (!lane.depth) this.trackLabel(lane.track, y + state.laneHeight / 2 + 1.5);
        } else if (series) {
            this.series(series, y + 5, height - 7);
            this.label('text', series.name, 20, middle - 7, LABEL_WIDTH - 28);
            this.label(
                'quiet',
                `${series.key}, 0 to ${rounded(series.most)}`,
                20,
                middle + 7,
                LABEL_WIDTH - 28,
            );
        }
        if (!lane || !lane.depth) this.box('line', 0, y, state.width, 1, 0.7);
    }

    /** @param {number} bar */
    heightOf(bar) {
        const row = this.state.rowOfLane.get(this.state.trace.laneOf(bar));
        return row ? row.height - 1 : NaN;
    }

    /**
     * The middle of a bar's row; NaN if it is folded away.
     * @param {number} bar
     */
    middleOf(bar) {
        const row = this.state.rowOfLane.get(this.state.trace.laneOf(bar));
        return row ? this.state.yOf(row) + row.height / 2 + 1 : NaN;
    }

    /** @type {(arrow: import('./trace.js').Arrow, colour: string, width: number) => void} */
    arrow({from, fromTime, to, toTime}, colour, width) {
        const {state, pen} = this;
        const [x0, x1] = [fromTime, toTime].map(time => clamp(state.xOf(time), -1e5, 1e5));
        // From the edge of one bar to that of the other, so that no name is crossed out.
        const down = Math.sign(this.middleOf(to) - this.middleOf(from));
        const y0 = this.middleOf(from) + (down * this.heightOf(from)) / 2;
        const y1 = this.middleOf(to) - (down * this.heightOf(to)) / 2;

        pen.strokeStyle = pen.fillStyle = this.colour(colour);
        pen.lineWidth = width;
        pen.beginPath();
        pen.moveTo(x0, y0);
        pen.lineTo(x1, y1);
        pen.stroke();
        pen.beginPath();
        pen.moveTo(x1, y1);
        for (const side of [-0.4, 0.4]) {
            const angle = Math.atan2(y0 - y1, x0 - x1) + side;
            pen.lineTo(x1 + 7 * Math.cos(angle), y1 + 7 * Math.sin(angle));
        }
        pen.fill();
        pen.lineWidth = 1;
    }

    arrows() {
        const {trace, selected, from, to, allArrows} = this.state;
        /** @param {number} time */
        const inSight = time => time >= from && time <= to;
        const near = allArrows ? trace.arrows.filter(arrow => inSight(arrow.toTime)) : [];

        this.arrowsHidden = near.length > ARROWS_IN_SIGHT_MAX;
        this.pen.globalAlpha = clamp(20 / near.length, 0.2, 0.6);
        if (!this.arrowsHidden) near.forEach(arrow => this.arrow(arrow, 'quiet', 1));
        this.pen.globalAlpha = 1;
        trace.arrows
            .filter(arrow => arrow.from === selected || arrow.to === selected)
            .slice(0, ARROWS_IN_SIGHT_MAX)
            .forEach(arrow => this.arrow(arrow, 'text', 1.5));
    }

    selection() {
        const {state, pen} = this;
        const {trace, selected, marking} = state;

        if (selected >= 0) {
            const [left, right] = [trace.start[selected], trace.end[selected]].map(time =>
                clamp(state.xOf(time), 0, state.width + 9),
            );
            pen.strokeStyle = this.colour('text');
            pen.lineWidth = 2;
            pen.strokeRect(
                left,
                this.middleOf(selected) - this.heightOf(selected) / 2,
                Math.max(right - left, 1),
                this.heightOf(selected),
            );
            pen.lineWidth = 1;
        }
        if (marking) this.box('accent', marking[0], 0, marking[1] - marking[0], state.height, 0.2);
    }

    ticks() {
        const {from, to, nsPerPixel} = this.state;
        const step = roundStep(TICK_SPACING * nsPerPixel),
            first = Math.ceil(from / step);
        const times = Array.from(
            {length: Math.floor(to / step) - first + 1},
            (_, index) => (first + index) * step + 0,
        );
        return times.map(time => ({
            x: Math.round(this.state.xOf(time)),
            text: instant(time, step, to),
        }));
    }

    /** @param {{x: number, text: string}[]} ticks */
    ruler(ticks) {
        const {width, limits, from, to} = this.state;
        const scale = (width - LABEL_WIDTH) / (limits.to - limits.from);
        const middle = (MAP_HEIGHT + RULER_HEIGHT) / 2;

        this.box('surface', 0, 0, width, RULER_HEIGHT);
        this.box('raised', LABEL_WIDTH, 0, width, MAP_HEIGHT);
        this.box(
            'accent',
            LABEL_WIDTH + (from - limits.from) * scale,
            2,
            Math.max((to - from) * scale, 3),
            MAP_HEIGHT - 4,
            0.6,
        );
        this.box('line', 0, RULER_HEIGHT - 1, width, 1);
        this.label('quiet', 'Time since the start', 20, middle, LABEL_WIDTH);
        for (const {x, text} of ticks) {
            this.box('line', x, MAP_HEIGHT, 1, RULER_HEIGHT - MAP_HEIGHT);
            this.label('quiet', text, x + 5, middle, TICK_SPACING);
        }
    }

    paint() {
        const {canvas, state, pen} = this;
        const ticks = this.ticks();

        this.theme.clear();
        canvas.width = state.width * devicePixelRatio;
        canvas.height = state.height * devicePixelRatio;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.textBaseline = 'middle';
        this.font('400');
        for (const x of [LABEL_WIDTH - 1, ...ticks.map(tick => tick.x)])
            this.box('line', x, 0, 1, state.height, 0.6);
        for (const row of state.rows) {
            if (state.yOf(row) + row.height > RULER_HEIGHT && state.yOf(row) < state.height)
                this.row(row);
        }
        pen.save();
        pen.beginPath();
        pen.rect(LABEL_WIDTH, 0, state.width, state.height);
        pen.clip();
        this.arrows();
        this.selection();
        pen.restore();
        this.ruler(ticks);
    }
}
