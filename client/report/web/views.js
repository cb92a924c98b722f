// Which views a part has, in the order of their tabs.
import {allView} from './view_all.js';
import {groupsView} from './view_groups.js';
import {operatorsView} from './view_operators.js';
import {overviewView} from './view_overview.js';
import {timelineView} from './view_timeline.js';

/**
 * @param {Part} part
 * @param {Contents} contents
 * @returns {View[]}
 */
export function viewsOf(part, contents) {
    const own =
        part.kind === 'capture' ? [overviewView, timelineView, operatorsView, groupsView] : [];
    return contents.parts.length + contents.failures.length > 1 ? [allView(contents), ...own] : own;
}
