// The first view of a page with several captures or kernels: all of them side by side.
import {addressOf} from './address.js';
import {adviceCard} from './advice.js';
import {hasBlock, readBlock} from './blocks.js';
import {html} from './dom.js';
import {deviceName, duration, fixed} from './format.js';
import {numberOf} from './kernel.js';
import {maxOf} from './numbers.js';
import {partBadges} from './part_notices.js';
import {splitColumns, splitLegend} from './split.js';
import {table} from './table.js';
import {badge, bullets, card, link, meter, notice, sheet} from './widgets.js';

/** @param {Ranks} compared */
function ranksRemark({slow_rank: slow, comparable, several_runs: severalRuns}) {
    if (slow) return `the slow one costs the others ${duration(slow.lost_ns)}`;
    if (comparable) return 'none stands out as slow';
    const reason = severalRuns ? 'they are of several runs' : 'they ran different work';
    return `${reason}, so none is called slow`;
}

/**
 * @param {Ranks} compared
 * @param {PartEntry[]} parts
 */
function ranksCard(compared, parts) {
    const {ranks, slow_rank: slow} = compared;
    /** @param {Rank} rank */
    const isSlow = rank =>
        slow !== null && rank.capture === slow.capture && rank.device === slow.device;
    /** @param {Rank} rank */
    const nameOf = rank => (rank.rank < 0 ? deviceName(rank.device) : `Rank ${rank.rank}`);
    /** @param {Rank} rank */
    const partOf = rank => parts.findIndex(part => part.path === rank.capture);
    /** @type {Column<Rank>[]} */
    const columns = [
        {
            title: 'Rank',
            value: nameOf,
            show: rank =>
                html(
                    'span',
                    {title: rank.capture},
                    link(nameOf(rank), addressOf('overview', partOf(rank))),
                    ' ',
                    isSlow(rank) && badge('bad', 'Slow'),
                ),
        },
        ...splitColumns(maxOf(ranks, rank => rank.span_ns)),
    ];

    if (ranks.some(rank => rank.shared_collectives))
        columns.push({
            title: 'Last to arrive',
            value: rank => rank.last_to_arrive,
            show: rank => `${rank.last_to_arrive} of ${rank.shared_collectives}`,
            hint: 'At collectives',
        });
    return card('Ranks', ranksRemark(compared), table(columns, ranks), splitLegend());
}

/** @param {PartEntry[]} parts */
export function partsNoun(parts) {
    const captures = parts.filter(part => part.kind === 'capture').length;
    return captures === parts.length ? 'captures' : captures ? 'results' : 'kernels';
}

/**
 * @param {PartEntry[]} parts
 * @param {boolean} captures Else the kernels.
 */
function partsCard(parts, captures) {
    const rows = parts
        .map((part, number) => ({...part, number, length: numberOf(part.duration_ns)}))
        .filter(row => (row.kind === 'capture') === captures);
    const listed = rows.filter(row => row.only_listed).length;
    const longest = maxOf(rows, row => row.length);
    /** @type {Column<(typeof rows)[0]>} */
    const kernel = {title: 'Kernel', value: row => row.kernel};

    if (!rows.length) return null;
    return card(
        captures ? 'Captures' : 'Kernels',
        listed ? `to keep the page small, ${fixed(listed)} listed without views` : '',
        table(
            [
                {
                    title: 'Directory',
                    value: row => row.name,
                    show: row => link(row.name, addressOf('overview', row.number)),
                    style: 'grow',
                },
                ...(captures ? [] : [kernel]),
                {
                    title: captures ? 'Collected for' : 'Duration',
                    value: row => row.length,
                    show: row => meter(duration(row.length), row.length / longest, true),
                },
                {
                    title: 'Data',
                    value: row => `${row.incomplete} ${row.simulated} ${row.only_listed}`,
                    show: row =>
                        html(
                            'span',
                            {class: 'badges', title: ''},
                            ...partBadges(row),
                            !row.incomplete && badge('good', 'Complete'),
                            row.only_listed && badge('info', 'Only listed'),
                        ),
                },
            ],
            rows,
        ),
    );
}

/**
 * @param {Contents} contents
 * @returns {View}
 */
export function allView({parts, failures}) {
    return {
        id: 'all',
        title: `All ${partsNoun(parts).replace('captures', 'ranks')}`,
        async render() {
            /** @type {Ranks | null} */
            const ranks = hasBlock('ranks') ? await readBlock('ranks') : null;
            return sheet(
                failures.length > 0 &&
                    notice('bad', 'Left out, since they could not be read:', bullets(failures)),
                ranks && ranks.ranks.length > 1 && ranksCard(ranks, parts),
                ranks && adviceCard(ranks),
                partsCard(parts, true),
                partsCard(parts, false),
            );
        },
    };
}
