// What the reader must know before trusting a capture's or a kernel's numbers.
import {html} from './dom.js';
import {instant} from './format.js';
import {badge, bullets, card, factList, notice} from './widgets.js';

/** Beyond this, an end of --time-range was left open. */
const OPEN_END_NS = 1e17;

/** @param {[number, number]} window */
function windowText([from, to]) {
    const step = Math.min(to - from, Math.abs(from) || Infinity, to) / 100;
    return (
        `${from < -OPEN_END_NS ? 'the start' : instant(from, step)} to ` +
        `${to > OPEN_END_NS ? 'the end' : instant(to, step)}`
    );
}

/** @param {{simulated: boolean, incomplete: boolean, summary?: Summary}} part */
export function partBadges({simulated, incomplete, summary}) {
    return [
        simulated && badge('warning', 'Simulated'),
        incomplete && badge('bad', 'Incomplete'),
        summary && summary.window && badge('info', `Only ${windowText(summary.window)}`),
    ];
}

/**
 * For a view of what a simulator gave, where the kernel's other views are measured.
 * @param {Part} part
 */
export function simulatorNotice(part) {
    return (
        !part.simulated &&
        notice('warning', 'Simulated.', 'This view comes from a simulator, not from the card.')
    );
}

/** @param {Part} part */
export function partNotices(part) {
    return [
        part.simulated &&
            notice(
                'warning',
                'Simulated.',
                'Times and counters come from a model, not from hardware.',
            ),
        part.incomplete &&
            notice(
                'bad',
                'Incomplete.',
                'The report holds what is sound.',
                bullets(part.summary.problems),
            ),
    ];
}

/**
 * @param {string} title
 * @param {Part} part
 * @param {Record<string, string | number | undefined>} facts
 */
export function aboutCard(title, part, facts) {
    const {notes} = part.summary;
    /** @type {[string, string][]} */
    const known = Object.entries(facts).flatMap(([label, value]) =>
        value || value === 0 ? [[label, String(value)]] : [],
    );
    return card(
        title,
        '',
        factList([
            ...known,
            ['Directory', part.path],
            [
                'Verdict',
                part.incomplete ? 'Incomplete' : 'Complete: nothing is known to be missing',
            ],
        ]),
        notes.length > 0 && html('div', {class: 'notes quiet'}, bullets(notes)),
    );
}
