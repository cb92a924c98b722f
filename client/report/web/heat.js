// The one scale of colour that every heatmap uses.
import {html} from './dom.js';
import {clamp} from './numbers.js';

/** @param {number} share From 0 to 1. */
export function heatColour(share) {
    return `color-mix(in oklab, var(--heat-high) ${100 * clamp(share, 0, 1)}%, var(--heat-low))`;
}

/**
 * @param {string} low
 * @param {string} high
 */
export function heatLegend(low, high) {
    return html(
        'div',
        {class: 'legend'},
        html('span', {}, low, html('span', {class: 'heat-scale'}), high),
    );
}
