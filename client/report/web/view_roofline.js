// The Roofline: what the kernel reached, under what each memory path and the computing units allow.
import {logAxis, plot} from './chart.js';
import {html, svg} from './dom.js';
import {percent, rounded} from './format.js';
import {kernelBlock, kernelHas, kernelView, numberOf} from './kernel.js';
import {table} from './table.js';
import {withTooltip} from './tooltip.js';
import {badge, card, choices, emptyNote, panel, quiet, sheet, swatch, toolbar} from './widgets.js';

const SERIES_COLOURS = 6;

/** @typedef {Roof & {colour: string, dashed: boolean}} ColouredRoof */

/** @param {Roof} roof */
function canBePlotted({bw, computility, point}) {
    return [bw, computility, ...point].every(value => value > 0);
}

/** @param {ColouredRoof[]} roofs */
function rooflineChart(roofs) {
    const across = logAxis(
        'Operations per byte',
        roofs.flatMap(roof => [roof.point[0], roof.computility / roof.bw]),
    );
    const up = logAxis(
        'Tera-operations per second',
        roofs.flatMap(roof => [roof.point[1], roof.computility]),
    );
    const {element, x, y, right} = plot(780, 520, across, up);

    for (const {bw, computility, colour, dashed} of roofs) {
        const ridge = computility / bw;
        const start = Math.max(across.ticks[0], up.ticks[0] / bw);
        element.append(
            svg('path', {
                class: 'line',
                stroke: `var(--${colour})`,
                'stroke-dasharray': dashed ? '6 4' : 'none',
                d: `M${x(start)} ${y(start * bw)}L${x(ridge)} ${y(computility)}H${right}`,
            }),
        );
    }
    for (const peak of new Set(roofs.map(roof => roof.computility)))
        element.append(
            svg(
                'text',
                {class: 'end strong', x: right - 6, y: y(peak) - 11},
                `Peak ${rounded(peak)} TOPS`,
            ),
        );
    for (const {bw_name: name, point, colour, ratio} of roofs) {
        element.append(
            withTooltip(
                svg('circle', {
                    cx: x(point[0]),
                    cy: y(point[1]),
                    r: 7,
                    fill: `var(--${colour})`,
                    tabindex: 0,
                    role: 'img',
                }),
                [
                    name,
                    `${rounded(point[1])} TOPS at ${rounded(point[0])} operations per byte`,
                    `${percent(100 * numberOf(ratio))} of its roof`,
                ],
            ),
        );
    }
    return element;
}

/** @param {Rooflines['multiple_rooflines'][0]} chart */
function rooflineCards({title, rooflines}) {
    const roofs = rooflines.map((roof, at) => ({
        ...roof,
        colour: `series-${at % SERIES_COLOURS}`,
        dashed: at >= SERIES_COLOURS,
    }));
    const plotted = roofs.filter(canBePlotted);
    const mixes = new Set(
        roofs.map(roof => roof.computility_name.replace(/(\.\d)\d+%/g, '$1%').replace(/,/g, ', ')),
    );

    return [
        card(
            title,
            'a point is the kernel; the line of its colour is the most that path allows',
            plotted.length
                ? rooflineChart(plotted)
                : emptyNote('No operation was counted here, so there is no point to draw.'),
        ),
        card(
            'Paths',
            '',
            table(
                [
                    {
                        title: 'Path',
                        value: row => row.bw_name,
                        show: row =>
                            html('span', {class: 'meter keyed'}, swatch(row.colour), row.bw_name),
                    },
                    {title: 'Peak\n(TB/s)', value: row => row.bw},
                    {title: 'Operations\nper byte', value: row => numberOf(row.point[0])},
                    {title: 'Reached\n(TOPS)', value: row => numberOf(row.point[1])},
                    {
                        title: 'Of its\nroof',
                        value: row => numberOf(row.ratio),
                        show: row => percent(100 * numberOf(row.ratio)),
                    },
                ],
                roofs,
            ),
            html(
                'p',
                {},
                quiet(
                    'The computing peak is for this mix of operations: ',
                    [...mixes].join('; ') || 'none',
                    '.',
                ),
            ),
            html(
                'p',
                {},
                quiet(
                    'Under the slope a path limits the kernel; under the flat part ',
                    'the computing units do. ',
                    'Far below both, it waits. ',
                    'Roofs are those of the whole chip, however few cores ran.',
                ),
            ),
        ),
    ];
}

export const rooflineView = kernelView(
    {
        id: 'roofline',
        title: 'Roofline',
        hasData: part => kernelHas(part, 'board-roofline'),
        async render(part) {
            /** @type {Rooflines} */
            const {advice, multiple_rooflines: listed} = await kernelBlock(part, 'board-roofline');
            const charts = [...(listed || [])].sort(
                (a, b) => Number(b.title === 'GM/L2') - Number(a.title === 'GM/L2'),
            );
            if (!charts.length)
                return emptyNote('The kernel moved no data, so it has no Roofline.');

            const {body, update} = panel('columns lopsided', {index: 0}, ({index}) =>
                rooflineCards(charts[index]),
            );

            return sheet(
                toolbar(
                    choices(
                        'Chart',
                        charts.map(({title}) => title.replace('(', ' (')),
                        index => update({index}),
                    ),
                    advice && badge('info', advice.replace(':', ': ')),
                ),
                body,
            );
        },
    },
    'Roofline',
    'msprof op --aic-metrics=Roofline APP',
);
