// The first view of a page with several captures or kernels: all of them side by side.
import {addressOf} from './address.js';
import {adviceCard} from './advice.js';
import {hasBlock, readBlock} from './blocks.js';
import {html} from './dom.js';
import {deviceName, duration} from './format.js';
import {maxOf} from './numbers.js';
import {partBadges} from './part_notices.js';
import {splitColumns, splitLegend} from './split.js';
import {table} from './table.js';
import {badge, bullets, card, link, meter, notice, sheet} from './widgets.js';

/**
 * @param {Ranks} ranks
 * @param {PartEntry[]} parts
 */
function ranksCard({ranks, slow_rank: slow, comparable}, parts) {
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
    return card(
        'Ranks',
        slow
            ? `the slow one costs the others ${duration(slow.lost_ns)}`
            : comparable
              ? 'none stands out as slow'
              : 'they ran different work, so none is called slow',
        table(columns, ranks),
        splitLegend(),
    );
}

/** @param {PartEntry[]} parts */
function partsCard(parts) {
    const captures = parts[0].kind === 'capture';
    const rows = parts.map((part, number) => ({
        ...part,
        number,
        length: part.duration_ns === null ? NaN : part.duration_ns,
    }));
    const longest = maxOf(rows, row => row.length);

    return card(
        captures ? 'Captures' : 'Kernels',
        '',
        table(
            [
                {
                    title: 'Directory',
                    value: row => row.name,
                    show: row => link(row.name, addressOf('overview', row.number)),
                    style: 'grow',
                },
                {
                    title: captures ? 'Collected for' : 'Duration',
                    value: row => row.length,
                    show: row =>
                        meter(duration(row.length), row.length / longest, 'computing', true),
                },
                {
                    title: 'Data',
                    value: row => `${row.incomplete} ${row.simulated}`,
                    show: row =>
                        html(
                            'span',
                            {class: 'badges', title: ''},
                            ...partBadges(row),
                            !row.incomplete && badge('good', 'Complete'),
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
        title: parts[0].kind === 'capture' ? 'All ranks' : 'All kernels',
        async render() {
            /** @type {Ranks | null} */
            const ranks = hasBlock('ranks') ? await readBlock('ranks') : null;
            return sheet(
                failures.length > 0 &&
                    notice('bad', 'Left out, since they could not be read:', bullets(failures)),
                ranks && ranks.ranks.length > 1 && ranksCard(ranks, parts),
                ranks && adviceCard(ranks),
                partsCard(parts),
            );
        },
    };
}
