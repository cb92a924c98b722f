// A timeline: its toolbar, its canvas and the details below it.
import {fill, html} from './dom.js';
import {counted, duration, fixed} from './format.js';
import {barDetails, rangeCommand} from './timeline_details.js';
import {followPointer, TIMELINE_KEYS} from './timeline_input.js';
import {TimelinePainter} from './timeline_paint.js';
import {LABEL_WIDTH, RULER_HEIGHT, TimelineState} from './timeline_state.js';
import {button, code, notice, quiet, searchBox, toolbar} from './widgets.js';

const TIMELINE_HINT =
    'Click an event for its details. Drag to pan. To zoom, hold Ctrl and turn the wheel, ' +
    'drag on the ruler, or press W and S. Events of one name share a colour; grey is waiting.';

/** Nested calls are worth their room; dozens of instructions in flight are not. */
const DEEPEST_CALLS = 24;
const DEEPEST_PIPE = 3;

export class Timeline {
    /**
     * @param {Part} part
     * @param {import('./trace.js').Trace} trace
     * @param {string} arrowName What its arrows mean.
     */
    constructor(part, trace, arrowName) {
        this.path = part.path;
        this.state = new TimelineState(
            trace,
            part.summary.window || [-Infinity, Infinity],
            part.kind === 'capture' ? DEEPEST_CALLS : DEEPEST_PIPE,
        );
        this.canvas = html('canvas', {
            role: 'img',
            'aria-label': 'Timeline. The arrow keys select events.',
        });
        this.painter = new TimelinePainter(this.canvas, this.state);
        this.spacer = html('div', {});
        this.rows = html('div', {class: 'rows', tabindex: 0}, this.canvas, this.spacer);
        this.details = html('div', {class: 'details', 'aria-live': 'polite'});
        this.matchCount = html('span', {class: 'quiet matches', 'aria-live': 'polite'});
        this.inSight = html('span', {class: 'quiet in-sight'});
        this.arrowNote = quiet();
        this.command = code('');
        this.detailsOf = NaN;
        this.paintPending = false;
        /** Whether to keep the selection in sight when the details make the rows shorter. */
        this.following = false;
        this.element = html(
            'div',
            {class: 'timeline'},
            this.makeToolbar(arrowName),
            this.mergeNotice(),
            this.rows,
            this.details,
        );

        followPointer(this.canvas, this.state, () => this.changed());
        this.rows.onscroll = () => {
            this.state.scroll = this.rows.scrollTop;
            this.changed();
        };
        new ResizeObserver(() => this.resize()).observe(this.rows);
        this.element.addEventListener('themechange', () => this.changed());
        this.element.addEventListener('viewkey', event =>
            this.press(/** @type {CustomEvent} */ (event).detail),
        );
    }

    /** @param {string} arrowName */
    makeToolbar(arrowName) {
        const {state} = this;
        const search = searchBox('Search events', text => this.search(text));
        const arrows = html('input', {type: 'checkbox', checked: ''});
        /** @type {(text: string, key: string, title: string) => HTMLElement} */
        const keyButton = (text, key, title) =>
            button(
                text,
                () => {
                    TIMELINE_KEYS[key](state);
                    this.changed();
                },
                {title: `${title} (${key.toUpperCase()})`, 'aria-label': title},
            );

        search.onkeydown = event => {
            if (event.key === 'Enter') this.nextMatch(event.shiftKey ? -1 : 1);
        };
        arrows.onchange = () => {
            state.allArrows = arrows.checked;
            this.changed();
        };
        return toolbar(
            html(
                'span',
                {class: 'buttons'},
                search,
                button('‹', () => this.nextMatch(-1), {
                    'aria-label': 'Previous match',
                    title: 'Previous match (Shift+Enter)',
                }),
                button('›', () => this.nextMatch(1), {
                    'aria-label': 'Next match',
                    title: 'Next match (Enter)',
                }),
            ),
            this.matchCount,
            html('span', {class: 'spring'}),
            state.trace.arrows.length > 0 && html('label', {}, arrows, arrowName, this.arrowNote),
            this.inSight,
            html(
                'span',
                {class: 'buttons'},
                keyButton('−', 's', 'Zoom out'),
                keyButton('+', 'w', 'Zoom in'),
                keyButton('Fit', '0', 'Show everything'),
            ),
        );
    }

    mergeNotice() {
        const {events, size, grain, thinned} = this.state.trace;
        return (
            (events > size || thinned) &&
            notice(
                'info',
                'Merged.',
                events > size &&
                    `${fixed(events)} events are drawn as ${fixed(size)} bars: ${
                        grain
                            ? `neighbours within ${duration(grain)}`
                            : 'those that overlap too deeply'
                    } share an underlined one, ` + 'which a search knows by its longest event. ',
                thinned && 'Counters keep only their lows and highs. ',
                'Zoom in, then for the full detail run ',
                this.command,
            )
        );
    }

    resize() {
        const {state, rows, canvas} = this;
        state.width = Math.max(rows.clientWidth, LABEL_WIDTH + 1);
        state.height = rows.clientHeight;
        Object.assign(canvas.style, {width: `${state.width}px`, height: `${state.height}px`});
        if (this.following && state.selected >= 0) state.reveal(state.selected);
        this.following = false;
        this.paint();
    }

    changed() {
        if (this.state.selected !== this.detailsOf) this.showDetails();
        if (!this.paintPending) requestAnimationFrame(() => this.paint());
        this.paintPending = true;
    }

    paint() {
        const {state, rows} = this;
        this.paintPending = false;
        if (!state.height) return;
        const hidden = Math.max(0, RULER_HEIGHT + state.rowsHeight + 8 - state.height);
        this.spacer.style.height = `${hidden}px`;
        if (rows.scrollTop !== state.scroll) rows.scrollTop = state.scroll;
        state.scroll = rows.scrollTop;
        this.painter.paint();
        this.inSight.textContent = `${duration(state.to - state.from)} in sight`;
        this.arrowNote.textContent = this.painter.arrowsHidden ? '(zoom in to see them)' : '';
        this.command.textContent = rangeCommand(this.path, state.from, state.to);
    }

    async showDetails() {
        const {trace, selected} = this.state;
        this.detailsOf = selected;
        const content =
            selected < 0
                ? [quiet(TIMELINE_HINT)]
                : await barDetails(trace, selected, this.path, bar => this.go(bar));

        if (selected === this.state.selected) {
            this.following = selected >= 0 && this.details.classList.contains('idle');
            this.details.classList.toggle('idle', selected < 0);
            fill(this.details, content);
        }
    }

    /**
     * Selects a bar, zooming in if it is too narrow to see.
     * @param {number} bar
     */
    go(bar) {
        const {state} = this;
        if (state.trace.end[bar] - state.trace.start[bar] < (state.to - state.from) / 200)
            state.frame(bar, 0.06);
        state.reveal(bar);
        this.following = true;
        this.changed();
    }

    /** @param {string} text */
    search(text) {
        const matches = text ? this.state.trace.search(text) : null;
        this.state.matches = matches;
        this.matchCount.textContent = matches
            ? counted(matches.bars.length, 'match', 'matches')
            : '';
        this.changed();
    }

    /** @param {number} direction */
    nextMatch(direction) {
        const bars = this.state.matches ? this.state.matches.bars : [];
        if (!bars.length) return;
        const now = bars.indexOf(this.state.selected);
        const next =
            now < 0 && direction < 0
                ? bars.length - 1
                : (now + direction + bars.length) % bars.length;
        this.matchCount.textContent = `Match ${fixed(next + 1)} of ${fixed(bars.length)}`;
        this.go(bars[next]);
    }

    /** @param {KeyboardEvent} event */
    press(event) {
        const act = TIMELINE_KEYS[event.key.toLowerCase()];
        if (act) {
            event.preventDefault();
            act(this.state);
            this.changed();
        }
    }

    /**
     * Opens at the event that another view named by its start and length, or at the counters.
     * @param {URLSearchParams} wish
     */
    open(wish) {
        const {trace, layers} = this.state;
        const start = Number(wish.get('at')),
            end = start + Number(wish.get('length'));
        const lanes = wish.has('at')
            ? layers.flatMap(layer => layer.tracks).flatMap(track => track.lanes)
            : [];
        /** @param {number} bar */
        const misfit = bar => Math.abs(trace.start[bar] - start) + Math.abs(trace.end[bar] - end);
        const bars = lanes
            .map(lane => trace.nearest(lane, (start + end) / 2).bar)
            .sort((a, b) => misfit(a) - misfit(b));

        if (wish.has('counters')) this.state.scroll = this.state.rowsHeight;
        if (bars.length) this.go(bars[0]);
        this.changed();
        return this.element;
    }
}
