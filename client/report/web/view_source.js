// The code hot spot map: source lines above the instructions that they became.
import {fill, html} from './dom.js';
import {counted} from './format.js';
import {addressFilter, hotColumns} from './hot_spots.js';
import {kernelBlock, kernelHas, kernelView} from './kernel.js';
import {maxOf} from './numbers.js';
import {simulatorNotice} from './part_notices.js';
import {table} from './table.js';
import {button, card, choices, code, menu, notice, quiet, sheet, toolbar} from './widgets.js';

/** Of a longer file, only the lines around those that ran are listed. */
const WHOLE_FILE_LINES = 1500;
const CONTEXT_LINES = 6;
const HOT_ORIGINS = ['simulator', 'board'];

/**
 * @param {HotRow[]} measured
 * @param {string | undefined} text
 * @returns {HotRow[]}
 */
function listedLines(measured, text) {
    const texts =
        text === undefined
            ? []
            : text
                  .replace(/^\uFEFF/, '')
                  .replace(/\r?\n$/, '')
                  .split(/\r?\n/);
    const byNumber = new Map(measured.map(row => [row.Line, row]));
    const numbers = new Set(byNumber.keys());

    for (let number = 1; number <= texts.length; number++) {
        for (let near = -CONTEXT_LINES; near <= CONTEXT_LINES; near++) {
            if (texts.length <= WHOLE_FILE_LINES || byNumber.has(number + near))
                numbers.add(number);
        }
    }
    return [...numbers]
        .sort((a, b) => a - b)
        .map(number => ({...byNumber.get(number), Line: number, text: texts[number - 1] || ''}));
}

class HotSpots {
    /**
     * @param {HotInstructions} instructions
     * @param {HotLines | null} lines
     * @param {Record<string, string>} sources
     */
    constructor(instructions, lines, sources) {
        this.instructions = instructions;
        this.formats = lines ? lines['Files Dtype'].Lines : {};
        this.files = ((lines && lines.Files) || []).filter(file => file.Lines && file.Lines.length);
        this.putHottestFileFirst();
        this.sources = sources;
        this.core = -1;
        this.file = 0;
        /** @type {HotRow | null} */
        this.line = null;
        this.left = html('div', {class: 'listing'});
        this.right = html('div', {class: 'listing'});
    }

    putHottestFileFirst() {
        const [first] = hotColumns(
            this.formats,
            this.files.flatMap(file => file.Lines),
            -1,
        );
        /** @param {{Lines: HotRow[]}} file */
        const heat = file => maxOf(file.Lines, row => Number(first.value(row)) || 0);

        if (first) this.files.sort((a, b) => heat(b) - heat(a));
    }

    /** @param {HotRow | null} line */
    showInstructions(line) {
        const all = this.instructions.Instructions || [];
        const rows = line ? all.filter(addressFilter(line['Address Range'] || [])) : all;
        const measures = hotColumns(
            this.instructions['Instructions Dtype'].Instructions,
            rows,
            this.core,
        );
        /** @type {Column<HotRow>[]} */
        const texts = [
            {title: 'Pipe', value: row => row.Pipe || 'NA'},
            {title: 'Instruction', value: row => row.Source || 'NA', style: 'source'},
        ];

        this.line = line;
        this.left
            .querySelectorAll('tr')
            .forEach(row =>
                row.classList.toggle(
                    'chosen',
                    line !== null && row.dataset.line === String(line.Line),
                ),
            );
        fill(this.right, [
            card(
                line ? `Instructions of line ${line.Line}` : 'Instructions',
                line
                    ? button('Show all', () => this.showInstructions(null), {class: 'link'})
                    : counted(rows.length, 'address', 'addresses'),
                table(
                    [
                        {title: 'Address', value: row => row.Address, style: 'mono'},
                        ...measures.slice(0, 1),
                        ...texts.filter(({value}) => rows.some(row => value(row) !== 'NA')),
                        ...measures.slice(1),
                    ],
                    rows,
                    {sortBy: measures.length ? measures[0].title : ''},
                ),
            ),
        ]);
    }

    /**
     * @param {HTMLElement} element
     * @param {HotRow} row
     */
    makeChoosable(element, row) {
        if (!row['Address Range']) return;
        element.dataset.line = row.Line;
        element.tabIndex = 0;
        element.classList.toggle('chosen', this.line !== null && this.line.Line === row.Line);
        element.onclick = () => this.showInstructions(row);
        element.onkeydown = event =>
            event.key === 'Enter' ? this.showInstructions(row) : undefined;
    }

    showFile() {
        const {Source: path, Lines: measured} = this.files[this.file];
        const rows = listedLines(measured, this.sources[path]);
        const measures = hotColumns(this.formats, measured, this.core);
        /** @param {HotRow} row */
        const heat = row => (measures.length ? Number(measures[0].value(row)) : NaN);
        const most = maxOf(rows, heat);
        const hottest = rows.find(row => heat(row) === most);

        fill(this.left, [
            card(
                path.split('/').pop() || path,
                path in this.sources
                    ? 'click a line for its instructions'
                    : 'its text was not saved with the results',
                table(
                    [
                        {
                            title: 'Line',
                            value: row => row.Line,
                            show: row => quiet(String(row.Line)),
                        },
                        ...measures.slice(0, 1),
                        {title: 'Source', value: row => row.text, style: 'source whole'},
                        ...measures.slice(1),
                    ],
                    rows,
                    {
                        page: rows.length,
                        decorate: (element, row) => this.makeChoosable(element, row),
                    },
                ),
            ),
        ]);
        this.showInstructions(hottest || null);
        requestAnimationFrame(() => this.scrollToChosen());
    }

    scrollToChosen() {
        const row = this.left.querySelector('tr.chosen'),
            scroller = this.left.querySelector('.scroller');
        if (row instanceof HTMLElement && scroller)
            scroller.scrollTop = row.offsetTop - scroller.clientHeight / 2;
    }

    /** @param {{core?: number, file?: number}} change */
    update(change) {
        Object.assign(this, change);
        if (this.files.length) this.showFile();
        else this.showInstructions(null);
    }

    /** @param {Content} origins */
    content(origins) {
        const cores = this.instructions.Cores || [];
        this.update({});
        return [
            toolbar(
                origins,
                this.files.length > 1 &&
                    menu(
                        'File',
                        this.files.map(file => file.Source),
                        file => this.update({file}),
                    ),
                cores.length > 1 &&
                    menu('Core', ['All cores', ...cores], core => this.update({core: core - 1})),
                quiet(
                    this.files.length > 0 && 'A line counts the instructions of what it calls.',
                    cores.length > 1 &&
                        ' Over all cores, cycles, runs and bytes add up; ' +
                            'other figures are the worst core’s.',
                ),
            ),
            this.files.length
                ? html('div', {class: 'stack halves'}, this.left, this.right)
                : html(
                      'div',
                      {class: 'stack'},
                      notice(
                          'info',
                          'No source lines.',
                          'They need the kernel’s ',
                          code('aicore_binary.o'),
                          ' in the dump, built with ',
                          code('-g'),
                          '.',
                      ),
                      this.right,
                  ),
        ];
    }
}

export const sourceView = kernelView(
    {
        id: 'source',
        title: 'Code hot spots',
        hasData: part => HOT_ORIGINS.some(origin => kernelHas(part, `${origin}-instructions`)),
        async render(part) {
            const origins = HOT_ORIGINS.filter(origin => kernelHas(part, `${origin}-instructions`));
            const page = sheet();
            /** @param {number} index */
            const show = async index => {
                const [instructions, lines, sources] = await Promise.all(
                    ['instructions', 'lines', 'sources'].map(name =>
                        kernelBlock(part, `${origins[index]}-${name}`),
                    ),
                );
                fill(
                    page,
                    new HotSpots(instructions, lines, sources || {}).content(
                        origins.length > 1 &&
                            choices('From', ['Simulated', 'On the board'], show, index),
                    ),
                );
                page.prepend((origins[index] === 'simulator' && simulatorNotice(part)) || '');
            };

            await show(0);
            return page;
        },
    },
    'code hot spot map',
    'msprof op --aic-metrics=Source APP',
);
