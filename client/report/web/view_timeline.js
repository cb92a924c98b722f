import {Timeline} from './timeline.js';
import {readTrace} from './trace.js';
import {emptyNote} from './widgets.js';

/** @type {View} */
export const timelineView = {
    id: 'timeline',
    title: 'Timeline',
    async render(part, wish) {
        const trace = await readTrace(part.number);
        if (!trace.layers.length) return emptyNote('There is no call, task or sample to show.');
        return new Timeline(part, trace, trace.layers, 'HostToDevice arrows').open(wish);
    },
};
