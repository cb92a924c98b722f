// What a timeline says about the selected bar.
import {html} from './dom.js';
import {counted, duration, fixed, instant, reportCommand} from './format.js';
import {button, code, factList} from './widgets.js';

const LINKS_MAX = 8;
/** Values that stand for none in the exported timeline. */
const ABSENT_VALUES = new Set(['', '4294967295', 'N/A']);

/**
 * @param {string} path
 * @param {number} from
 * @param {number} to
 */
export function rangeCommand(path, from, to) {
    const start = Math.max(0, Math.floor(from / 1e3));
    const end = Math.max(Math.ceil(to / 1e3), start + 1);
    return `${reportCommand(path)} --time-range=${start}us:${end}us`;
}

/**
 * @param {import('./trace.js').Trace} trace
 * @param {number} bar
 * @param {(bar: number) => void} go
 * @returns {[string, Content][]}
 */
function arrowFacts(trace, bar, go) {
    const arrows = trace.arrows.filter(arrow => arrow.from === bar || arrow.to === bar);
    /** @type {[string, Content][]} */
    const facts = arrows.slice(0, LINKS_MAX).map(({from, fromTime, to, toTime}) => {
        const other = to === bar ? from : to;
        const name = trace.count[other] > 1 ? 'one of several merged events' : trace.nameOf(other);
        const earlier = (to === bar) === toTime >= fromTime;
        return [
            to === bar ? 'Comes from' : 'Leads to',
            html(
                'span',
                {},
                button(name, () => go(other), {class: 'link'}),
                `, ${duration(Math.abs(toTime - fromTime))} ${earlier ? 'earlier' : 'later'}`,
                toTime < fromTime && ' (the two clocks differ)',
            ),
        ];
    });
    return arrows.length > LINKS_MAX
        ? [...facts, ['', `and ${fixed(arrows.length - LINKS_MAX)} more`]]
        : facts;
}

/**
 * @param {import('./trace.js').Trace} trace
 * @param {number} bar
 * @param {string} path
 * @returns {Promise<[string, Content][]>}
 */
async function ownFacts(trace, bar, path) {
    if (trace.count[bar] > 1) {
        return [
            ['Longest', trace.nameOf(bar)],
            ['Busy for', duration(trace.busyBefore[bar + 1] - trace.busyBefore[bar])],
            ['To see each', code(rangeCommand(path, trace.start[bar], trace.end[bar]))],
        ];
    }
    return Object.entries(await trace.argumentsOf(bar))
        .map(
            ([key, value]) =>
                /** @type {[string, string]} */ ([
                    key,
                    typeof value === 'object' ? JSON.stringify(value) : String(value),
                ]),
        )
        .filter(([, value]) => !ABSENT_VALUES.has(value));
}

/**
 * @param {import('./trace.js').Trace} trace
 * @param {number} bar
 * @param {string} path Of the directory that the trace comes from.
 * @param {(bar: number) => void} go Selects another bar.
 */
export async function barDetails(trace, bar, path, go) {
    const {track} = trace.laneOf(bar);
    const length = trace.end[bar] - trace.start[bar];
    const facts = await ownFacts(trace, bar, path);
    const half = facts.length > 5 ? Math.ceil(facts.length / 2) : facts.length;
    const step = trace.unit < 1 ? 0.1 : 1;

    return [
        html(
            'h2',
            {},
            trace.count[bar] > 1
                ? `${counted(trace.count[bar], 'event')}, merged`
                : trace.nameOf(bar),
        ),
        html(
            'div',
            {class: 'lists'},
            factList([
                ['Start', instant(trace.start[bar], step)],
                ['Duration', instant(length, step)],
                ['Row', `${track.layer.name} › ${track.name}`],
                ...arrowFacts(trace, bar, go),
            ]),
            factList(facts.slice(0, half)),
            half < facts.length && factList(facts.slice(half)),
        ),
    ];
}
