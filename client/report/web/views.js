// Which views a part has, in the order of their tabs.
import {allView} from './view_all.js';
import {cacheView} from './view_cache.js';
import {coresView} from './view_cores.js';
import {groupsView} from './view_groups.js';
import {kernelOverviewView} from './view_kernel.js';
import {memoryView} from './view_memory.js';
import {metricsView} from './view_metrics.js';
import {operatorsView} from './view_operators.js';
import {overviewView} from './view_overview.js';
import {rooflineView} from './view_roofline.js';
import {sourceView} from './view_source.js';
import {throughputView} from './view_throughput.js';
import {communicationView, instructionsView, timelineView} from './view_timeline.js';

/** @type {View[]} */
const CAPTURE_VIEWS = [overviewView, timelineView, operatorsView, groupsView];

/** @type {View[]} */
const KERNEL_VIEWS = [
    kernelOverviewView,
    memoryView,
    rooflineView,
    cacheView,
    communicationView,
    instructionsView,
    sourceView,
    throughputView,
    coresView,
    metricsView,
];

/**
 * @param {View} view
 * @param {Part} part
 */
export function lacksData(view, part) {
    return view.hasData !== undefined && !view.hasData(part);
}

/**
 * Those with data come first.
 * @param {Part} part
 * @param {Contents} contents
 */
export function viewsOf(part, contents) {
    const kernelViews = part.only_listed ? [kernelOverviewView] : KERNEL_VIEWS;
    const own = [...(part.kind === 'capture' ? CAPTURE_VIEWS : kernelViews)].sort(
        (a, b) => Number(lacksData(a, part)) - Number(lacksData(b, part)),
    );
    return contents.parts.length + contents.failures.length > 1 ? [allView(contents), ...own] : own;
}
