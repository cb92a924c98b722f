// A capture's operators by type, name or shape, with their pipe utilisation.
import {addressOf} from './address.js';
import {readBlock} from './blocks.js';
import {counted, deviceName, micros} from './format.js';
import {sumOf} from './numbers.js';
import {metricColumns, sumOperators, totalColumns} from './operators.js';
import {table} from './table.js';
import {
    card,
    choices,
    code,
    emptyNote,
    legend,
    link,
    menu,
    notice,
    panel,
    quiet,
    searchBox,
    sheet,
    toolbar,
} from './widgets.js';

/** @type {Record<string, Column<Operator>>} */
const OPERATOR_FIELDS = {
    name: {title: 'Name', value: row => row.name},
    type: {title: 'Type', value: row => row.type},
    core: {title: 'Core', value: row => row.core},
    shapes: {title: 'Input shapes', value: row => row.shapes},
    dataTypes: {title: 'Data types', value: row => row.data_types},
    blocks: {title: 'Blocks', value: row => row.blocks},
};

const OPERATOR_GROUPINGS = [
    {title: 'By type', fields: ['type', 'core']},
    {title: 'By name', fields: ['name', 'type', 'core']},
    {title: 'By shape', fields: ['type', 'core', 'shapes', 'dataTypes', 'blocks']},
];

/**
 * @param {Part} part
 * @param {DeviceOperators[]} devices
 * @param {string[]} fields
 * @param {string} filter
 */
function operatorTable(part, devices, fields, filter) {
    const keys = fields.map(field => OPERATOR_FIELDS[field]);
    const all = devices.flatMap(device => device.rows);
    const whole = sumOf(all, row => row.total_ns);
    const sums = sumOperators(devices, row =>
        `${row.name}\n${row.type}\n${row.core}\n${row.shapes}`.toLowerCase().includes(filter)
            ? keys.map(key => key.value(row))
            : null,
    );
    const metrics = metricColumns(devices, sums);
    /** @param {Operator} row */
    const showLongest = row =>
        link(
            micros(row.max_ns),
            addressOf('timeline', part.number, {
                at: String(row.max_at_ns),
                length: String(row.max_ns),
            }),
        );

    return [
        devices.some(device => device.folded) &&
            notice(
                'info',
                'Merged.',
                'The smallest operators are added up in one row for each type. ',
                code('--time-range'),
                ' gives a part in full.',
            ),
        table(
            [
                {...keys[0], footer: counted(sums.length, 'row')},
                ...keys.slice(1),
                ...totalColumns(sums, row => (100 * row.total_ns) / whole, showLongest),
                ...metrics,
            ],
            sums,
            {sortBy: 'Total (µs)'},
        ),
        sums.length > 0 &&
            toolbar(
                metrics.length > 0 &&
                    legend([
                        ['series-0', 'Computing'],
                        ['series-1', 'Moving data'],
                        ['series-2', 'Scalar and other'],
                    ]),
                metrics.length > 0
                    ? quiet('A pipe’s figure is its busy share of the cores’ cycles.')
                    : quiet(
                          'No pipe utilisation was counted. Collect with ',
                          code('--ai-core=on --aic-metrics=PipeUtilization'),
                          '.',
                      ),
                quiet('A maximum leads to that run on the timeline.'),
            ),
    ];
}

/** @type {View} */
export const operatorsView = {
    id: 'operators',
    title: 'Operators',
    async render(part) {
        /** @type {DeviceOperators[]} */
        const listed = await readBlock(`${part.number}-operators`);
        const devices = listed.filter(device => device.rows.length);
        if (!devices.length) return emptyNote('The capture holds no operator.');

        const typed = devices.some(({rows}) => rows.some(row => row.has_type));
        const {body, update} = panel('stack tall', {grouping: 0, device: 0, filter: ''}, state =>
            operatorTable(
                part,
                state.device ? [devices[state.device - 1]] : devices,
                OPERATOR_GROUPINGS[state.grouping].fields,
                state.filter,
            ),
        );

        return sheet(
            toolbar(
                choices(
                    'Group',
                    OPERATOR_GROUPINGS.map(({title}) => title),
                    grouping => update({grouping}),
                ),
                devices.length > 1 &&
                    menu(
                        'Device',
                        ['All devices', ...devices.map(({device}) => deviceName(device))],
                        device => update({device}),
                    ),
                searchBox('Filter operators', filter => update({filter})),
                !typed &&
                    quiet(
                        'Types are taken from the names. Exact types, and shapes, need ',
                        code('--task-time=l1'),
                        '.',
                    ),
            ),
            card('Operators', 'the rows of op_summary, added up', body),
        );
    },
};
