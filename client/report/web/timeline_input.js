// The pointer and the keys of a timeline. Each changes the state, then calls `changed`.
import {counted, duration, instant, rounded} from './format.js';
import {firstAtLeast} from './numbers.js';
import {LABEL_WIDTH, MAP_HEIGHT, RULER_HEIGHT} from './timeline_state.js';
import {hideTooltip, showTooltip} from './tooltip.js';

/** @typedef {import('./timeline_state.js').TimelineState} Steered */
/** @typedef {{x: number, y: number}} Point */

const ZOOM_STEP = 1.6;
const PAN_STEP = 120;
const DRAG_THRESHOLD = 4;
const WHEEL_LINE = 16;

/**
 * @param {Steered} state
 * @param {number} x
 * @param {number} y
 * @returns {string[]}
 */
function hoverLines(state, x, y) {
    const {trace} = state;
    const bar = state.barAt(x, y),
        row = state.rowAt(y);

    if (bar >= 0) {
        const length = duration(trace.end[bar] - trace.start[bar]);
        return trace.count[bar] > 1
            ? [
                  `${counted(trace.count[bar], 'event')}, merged`,
                  `${length}; the longest is ${trace.nameOf(bar)}`,
              ]
            : [trace.nameOf(bar), length];
    }
    if (row && row.series && x >= LABEL_WIDTH) {
        const {name, key, times, values} = row.series;
        const at = firstAtLeast(times, state.timeAt(x + 1), 0, times.length) - 1;
        return at < 0
            ? []
            : [
                  name,
                  `${key}: ${rounded(values[at])}`,
                  `at ${instant(times[at], state.nsPerPixel)}`,
              ];
    }
    return row && row.lane && x < LABEL_WIDTH ? [row.lane.track.name] : [];
}

/**
 * A press on the strip at the top moves the view, on the ruler marks a range, and elsewhere pans.
 * @param {Steered} state
 * @param {Point} press
 * @param {Point} before
 * @param {Point} now
 */
function drag(state, press, before, now) {
    const {limits, from, to, width} = state;

    if (press.y < MAP_HEIGHT) {
        const middle =
            limits.from +
            ((limits.to - limits.from) * (now.x - LABEL_WIDTH)) / (width - LABEL_WIDTH);
        state.show(middle - (to - from) / 2, middle + (to - from) / 2);
    } else if (press.y < RULER_HEIGHT) {
        state.marking = [Math.min(press.x, now.x), Math.max(press.x, now.x)];
    } else {
        state.pan(before.x - now.x);
        state.scroll += before.y - now.y;
    }
}

/**
 * @param {Steered} state
 * @param {Point} point
 */
function click(state, point) {
    const row = state.rowAt(point.y);

    if (point.y < MAP_HEIGHT) drag(state, point, point, point);
    else if (row && !row.lane && !row.series) state.toggle(row.layer);
    else if (row && row.lane && point.x < LABEL_WIDTH) state.toggleTrack(row.lane.track);
    else state.selected = state.barAt(point.x, point.y);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Steered} state
 * @param {() => void} changed
 */
export function followPointer(canvas, state, changed) {
    /** @type {{press: Point, last: Point, dragging: boolean} | null} */
    let held = null;
    /** @param {MouseEvent} event */
    const pointOf = event => ({x: event.offsetX, y: event.offsetY});

    canvas.onpointerdown = event => {
        held = event.button ? null : {press: pointOf(event), last: pointOf(event), dragging: false};
        canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = event => {
        const now = pointOf(event);
        const lines = held ? [] : hoverLines(state, now.x, now.y);

        if (lines.length) showTooltip(event, lines);
        else hideTooltip();
        canvas.style.cursor = held ? 'grabbing' : now.y < RULER_HEIGHT ? 'ew-resize' : '';
        if (
            held &&
            (held.dragging ||
                Math.hypot(now.x - held.press.x, now.y - held.press.y) > DRAG_THRESHOLD)
        ) {
            drag(state, held.press, held.last, now);
            Object.assign(held, {last: now, dragging: true});
            changed();
        }
    };
    canvas.onpointerup = canvas.onpointercancel = event => {
        if (state.marking)
            state.show(state.timeAt(state.marking[0]), state.timeAt(state.marking[1]));
        else if (held && !held.dragging && event.type === 'pointerup') click(state, held.press);
        held = state.marking = null;
        changed();
    };
    canvas.onpointerleave = hideTooltip;
    canvas.ondblclick = () => {
        if (state.selected >= 0) state.frame(state.selected, 0.8);
        changed();
    };
    canvas.addEventListener(
        'wheel',
        event => {
            const scale = event.deltaMode ? WHEEL_LINE : 1;

            hideTooltip();
            if (event.ctrlKey || event.metaKey)
                state.zoom(
                    ZOOM_STEP ** ((event.deltaY * scale) / 100),
                    state.timeAt(Math.max(event.offsetX, LABEL_WIDTH)),
                );
            else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY))
                state.pan((event.deltaX || event.deltaY) * scale);
            else return;
            event.preventDefault();
            changed();
        },
        {passive: false},
    );
}

/** @type {(right: number, down: number) => (state: Steered) => void} */
const stepTo = (right, down) => state => {
    const bar = state.neighbour(right, down);
    if (bar >= 0) state.reveal(bar);
};

/** @param {Steered} state */
function foldSelection(state) {
    if (state.selected >= 0) {
        state.toggle(state.trace.laneOf(state.selected).track.layer);
        state.selected = -1;
    } else {
        [...state.folded].forEach(layer => state.toggle(layer));
    }
}

/** @type {Record<string, (state: Steered) => void>} By the key's name in lower case. */
export const TIMELINE_KEYS = {
    w: state => state.zoom(1 / ZOOM_STEP),
    s: state => state.zoom(ZOOM_STEP),
    a: state => state.pan(-PAN_STEP),
    d: state => state.pan(PAN_STEP),
    0: state => state.show(state.home.from, state.home.to),
    f: state => state.selected >= 0 && state.frame(state.selected, 0.5),
    c: foldSelection,
    e: state => state.selected >= 0 && state.toggleTrack(state.trace.laneOf(state.selected).track),
    escape: state => Object.assign(state, {selected: -1}),
    arrowleft: stepTo(-1, 0),
    arrowright: stepTo(1, 0),
    arrowup: stepTo(0, -1),
    arrowdown: stepTo(0, 1),
};
