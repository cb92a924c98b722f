// The three views that are a timeline.
import {kernelHas, kernelView} from './kernel.js';
import {simulatorNotice} from './part_notices.js';
import {Timeline} from './timeline.js';
import {readTrace} from './trace.js';
import {emptyNote} from './widgets.js';

/**
 * @param {string} origin What follows the part's number in the names of the trace's blocks.
 * @param {string} arrowName
 * @returns {View['render']}
 */
function timelineOf(origin, arrowName) {
    return async (part, wish) => {
        const trace = await readTrace(`${part.number}${origin}`);
        if (!trace.layers.length) return emptyNote('There is no event or sample to show.');

        const element = new Timeline(part, trace, arrowName).open(wish);
        element.prepend((origin === '-simulator' && simulatorNotice(part)) || '');
        return element;
    };
}

/** @type {View} */
export const timelineView = {
    id: 'timeline',
    title: 'Timeline',
    render: timelineOf('', 'HostToDevice arrows'),
};

export const instructionsView = kernelView(
    {
        id: 'instructions',
        title: 'Instruction pipeline',
        hasData: part => kernelHas(part, 'simulator-trace'),
        render: timelineOf('-simulator', 'Arrows from set to wait'),
    },
    'instruction pipeline',
    'msprof op simulator APP',
);

export const communicationView = kernelView(
    {
        id: 'communication',
        title: 'Communication pipeline',
        hasData: part => kernelHas(part, 'board-trace'),
        render: timelineOf('-board', 'Arrows'),
    },
    'communication and computing pipeline',
    'msprof op APP_WITH_AN_MC2_OR_LCCL_KERNEL',
);
