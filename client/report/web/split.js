// How a device's time divides into computing, communication and idling.
import {html, styled} from './dom.js';
import {duration, percent} from './format.js';
import {withTooltip} from './tooltip.js';
import {legend} from './widgets.js';

/** @type {{title: string, colour: string, of: (split: Split) => number}[]} */
export const SPLIT_PARTS = [
    {title: 'Computing', colour: 'computing', of: split => split.computing_ns},
    {
        title: 'Communication, not overlapped',
        colour: 'communication',
        of: split => split.exposed_ns,
    },
    {title: 'Idle', colour: 'idle', of: split => split.idle_ns},
];

export function splitLegend() {
    return legend(SPLIT_PARTS.map(part => [part.colour, part.title]));
}

/**
 * @param {Split} split
 * @param {number} whole The time that fills the bar.
 */
export function splitBar(split, whole = split.span_ns) {
    return html(
        'div',
        {class: 'split'},
        ...SPLIT_PARTS.map(({title, colour, of}) =>
            withTooltip(
                styled(html('span', {role: 'img'}), {
                    width: `${(100 * of(split)) / whole}%`,
                    background: `var(--${colour})`,
                }),
                [title, `${duration(of(split))}, ${percent((100 * of(split)) / split.span_ns)}`],
            ),
        ),
    );
}

/**
 * @template {Split} Row
 * @param {number} longest
 * @returns {Column<Row>[]}
 */
export function splitColumns(longest) {
    /** @type {(title: string, value: (row: Row) => number) => Column<Row>} */
    const time = (title, value) => ({title, value, show: row => duration(value(row))});
    return [
        time('Span', row => row.span_ns),
        time('Computing', row => row.computing_ns),
        time('Communication', row => row.communication_ns),
        time('Not overlapped', row => row.exposed_ns),
        time('Idle', row => row.idle_ns),
        {
            title: 'Split',
            value: row => row.computing_ns / row.span_ns,
            show: row => splitBar(row, longest),
            style: 'grow',
        },
    ];
}
