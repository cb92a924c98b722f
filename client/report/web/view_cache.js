// The cache heatmap: hits and misses in each set of the L2 cache.
import {fill, html, styled} from './dom.js';
import {counted, fixed, percent} from './format.js';
import {heatColour, heatLegend} from './heat.js';
import {addressFilter} from './hot_spots.js';
import {kernelBlock, kernelHas, kernelView} from './kernel.js';
import {clamp, maxOf, minOf, sumOf} from './numbers.js';
import {table} from './table.js';
import {hideTooltip, showTooltip} from './tooltip.js';
import {card, notice, quiet, sheet, tiles, toolbar} from './widgets.js';

const SETS_PER_ROW = 128;

/** @type {['Hit' | 'Miss', string][]} */
const CACHE_OUTCOMES = [
    ['Hit', 'Hits'],
    ['Miss', 'Misses'],
];

/** @type {Record<string, number>} */
const SET_STEPS = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -SETS_PER_ROW, ArrowDown: SETS_PER_ROW};

/** @param {CacheSet} set */
function setLines(set) {
    return [
        `Set ${fixed(set['Cacheline Id'])}`,
        `${counted(set.Hit.Value[0], 'hit')}, ${counted(set.Miss.Value[0], 'miss', 'misses')}`,
    ];
}

/**
 * @param {CacheSet[]} sets
 * @param {'Hit' | 'Miss'} outcome
 * @param {(index: number, relative: boolean) => void} choose
 */
function cacheMap(sets, outcome, choose) {
    const most = maxOf(sets, set => set[outcome].Value[0]);
    const least = minOf(sets, set => set[outcome].Value[0] || NaN);
    /** @param {number} count */
    const colourOf = count => heatColour(most > least ? (count - least) / (most - least) : 1);
    const cells = sets.map(set => {
        const [count] = set[outcome].Value;
        return styled(html('span', {}), count ? {background: colourOf(count)} : {});
    });
    const map = styled(
        html('div', {
            class: 'cache-map',
            tabindex: 0,
            role: 'img',
            'aria-label': `${outcome} map. The arrow keys choose a set.`,
        }),
        {gridTemplateColumns: `repeat(${SETS_PER_ROW}, 1fr)`},
    );
    /** @param {Event} event */
    const indexAt = event => cells.indexOf(/** @type {HTMLElement} */ (event.target));

    fill(map, cells);
    map.onpointermove = event =>
        indexAt(event) >= 0 && showTooltip(event, setLines(sets[indexAt(event)]));
    map.onpointerleave = hideTooltip;
    map.onclick = event => indexAt(event) >= 0 && choose(indexAt(event), false);
    map.onkeydown = event => {
        if (event.key in SET_STEPS) {
            event.preventDefault();
            choose(SET_STEPS[event.key], true);
        }
    };
    return {map, cells, least, most};
}

/**
 * @param {CacheSet} set
 * @param {HotRow[]} instructions
 */
function setCard(set, instructions) {
    const [title, counts] = setLines(set);
    const rows = CACHE_OUTCOMES.flatMap(([outcome]) => {
        const ranges = set[outcome]['Address Range'] || [];
        const known = instructions.filter(addressFilter(ranges));
        return known.length
            ? known.map(row => ({
                  outcome,
                  address: row.Address,
                  what: row.Source,
                  where: row['AscendC Inner Code'],
              }))
            : ranges.map(([first, last]) => ({
                  outcome,
                  address: first === last ? first : `${first} to ${last}`,
                  what: '',
                  where: '',
              }));
    });

    return card(
        title,
        counts,
        table(
            [
                {title: 'Outcome', value: row => row.outcome},
                {title: 'Address', value: row => row.address, style: 'mono'},
                {title: 'Instruction', value: row => row.what || '', style: 'mono'},
                {title: 'Source line', value: row => row.where || '', style: 'grow'},
            ],
            rows,
        ),
    );
}

export const cacheView = kernelView(
    {
        id: 'cache',
        title: 'Cache heatmap',
        hasData: part => kernelHas(part, 'board-cache'),
        async render(part) {
            /** @type {CacheSet[]} */
            const sets = (await kernelBlock(part, 'board-cache'))['Cacheline Records'];
            const instructions =
                ((await kernelBlock(part, 'board-instructions')) || {}).Instructions || [];
            const [hits, misses] = CACHE_OUTCOMES.map(([outcome]) =>
                sumOf(sets, set => set[outcome].Value[0]),
            );
            /** @param {CacheSet} set */
            const accesses = set => set.Hit.Value[0] + set.Miss.Value[0];
            const busiest = maxOf(sets, accesses);
            const details = html('div', {});
            let chosen = 0;
            /** @type {(index: number, relative: boolean) => void} */
            const choose = (index, relative) => {
                maps.forEach(({cells}) => cells[chosen].classList.remove('chosen'));
                chosen = clamp(relative ? chosen + index : index, 0, sets.length - 1);
                maps.forEach(({cells}) => cells[chosen].classList.add('chosen'));
                fill(details, [setCard(sets[chosen], instructions)]);
            };
            const maps = CACHE_OUTCOMES.map(([outcome]) => cacheMap(sets, outcome, choose));

            choose(
                sets.findIndex(set => accesses(set) === busiest),
                false,
            );
            return sheet(
                notice(
                    'warning',
                    'Modelled.',
                    'The kernel’s recorded transfers were played through a model of the cache.',
                ),
                tiles([
                    [
                        'Hit rate',
                        percent((100 * hits) / (hits + misses)),
                        `${counted(hits, 'hit')}, ${counted(misses, 'miss', 'misses')}`,
                    ],
                    ['Sets used', fixed(sets.filter(accesses).length), `of ${fixed(sets.length)}`],
                    ['Most accesses', fixed(busiest), 'to one set'],
                ]),
                html(
                    'div',
                    {class: 'columns'},
                    ...maps.map(({map, least, most}, at) =>
                        card(
                            CACHE_OUTCOMES[at][1],
                            `a square is a set, ${SETS_PER_ROW} to a row`,
                            map,
                            toolbar(
                                most > 0 &&
                                    heatLegend(fixed(most > least ? least : 0), fixed(most)),
                                quiet(
                                    most > 0
                                        ? 'Grey is none. Click a set for its instructions.'
                                        : 'There are none.',
                                ),
                            ),
                        ),
                    ),
                ),
                details,
            );
        },
    },
    'cache heatmap',
    'msprof op --aic-metrics=Source,MemoryDetail APP',
);
