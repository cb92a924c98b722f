// The blocks that the C side writes. Times are nanoseconds unless a name says otherwise.

declare class DecompressionStream extends TransformStream {
    constructor(format: 'gzip');
}

interface PartEntry {
    kind: 'capture' | 'board' | 'simulator';
    name: string;
    path: string;
    kernel: string;
    duration_ns: number | null;
    simulated: boolean;
    incomplete: boolean;
    only_listed: boolean;
}

interface Contents {
    version: string;
    root: string;
    parts: PartEntry[];
    failures: string[];
}

interface Summary {
    window?: [number, number];
    problems: string[];
    notes: string[];
}

interface Advice {
    findings: {
        title: string;
        device: number;
        other_devices: number;
        stake_ns: number;
        percent: number;
        evidence: string[];
        try: string;
    }[];
    unchecked: {title: string; needs: string}[];
}

interface Split {
    device: number;
    span_ns: number;
    computing_ns: number;
    communication_ns: number;
    exposed_ns: number;
    idle_ns: number;
}

interface CaptureSummary extends Summary, Advice {
    facts: Record<string, string | number>;
    devices: (Split & {tasks: number})[];
}

interface Totals {
    count: number;
    total_ns: number;
    min_ns: number;
    max_ns: number;
}

interface Group extends Totals {
    name: string;
    detail: string;
    median_ns: number;
    operators?: number;
    operator_ns?: number;
    idle_ns?: number;
    percent: number;
}

interface Groups {
    name_heading: string;
    detail_heading: string;
    /** Members may contain each other, so their sum means nothing. */
    nested: boolean;
    why_none: string;
    count: number;
    rows: Group[];
}

interface Rank extends Split {
    capture: string;
    rank: number;
    shared_collectives: number;
    last_to_arrive: number;
}

interface Ranks extends Advice {
    ranks: Rank[];
    comparable: boolean;
    several_runs: boolean;
    slow_rank: {capture: string; device: number; lost_ns: number} | null;
}

interface Metric {
    name: string;
    unit: string;
    share: boolean;
}

interface Operator extends Totals {
    name: string;
    type: string;
    core: string;
    shapes: string;
    data_types: string;
    has_type: boolean;
    blocks: number;
    max_at_ns: number;
    /** For each metric, its mean and the weight of that. */
    means: number[];
}

interface DeviceOperators {
    device: number;
    folded: boolean;
    metrics: Metric[];
    rows: Operator[];
}

/** client/report/trace_block.c explains the lists of numbers. */
interface TraceBlock {
    units_per_ns: number;
    events: number;
    grain: number;
    details_per_block: number;
    names: string[];
    groups: {name: string; place: number}[];
    tracks: {group: number; name: string; place: number; lanes: number[]}[];
    bars: number[];
    arrows: number[];
    counters: {group: number; name: number; key: string; samples: (number | null)[]}[];
    thinned: boolean;
}

// What the views share.

type Content = Node | string | false | null | undefined;

interface Part<S = Summary> extends PartEntry {
    number: number;
    summary: S;
}

interface View<S = any> {
    id: string;
    title: string;
    /** `wish` is the query of the address, which another view may have set. */
    render(part: Part<S>, wish: URLSearchParams): Promise<HTMLElement>;
    /** Without data the view still opens, and says how to get them. */
    hasData?(part: Part<S>): boolean;
}

interface Column<Row> {
    title: string;
    /** What it sorts by, and shows unless it has `show`. NaN is a value that is not known. */
    value(row: Row): string | number;
    show?(row: Row): Content;
    footer?: string;
    hint?: string;
    style?: string;
}

// A kernel's blocks. Those from visualize_data.bin keep its keys, and its numbers in strings.

interface KernelSummary extends Summary {
    has_throughput: boolean;
}

type Figure = string | number | null;

interface BlockTable {
    head_name: string[];
    row: {value: string[]}[];
}

interface Basic {
    name: string;
    soc: string;
    op_type: string;
    block_dim: string;
    mix_block_dim: string;
    device_id: string;
    pid: string;
    cur_freq?: string;
    rated_freq?: string;
    advice: string[];
    block_detail?: BlockTable;
    mix_block_detail?: BlockTable;
}

interface LoadEntry {
    block_id: string;
    block_type: string;
    name: string;
    unit: number;
    value: Figure;
}

interface MemoryPath {
    memory_path: number;
    request: Figure;
    bandwidth: Figure;
    peak_ratio: Figure;
    bandwidth_suffix?: string;
}

interface MemoryMap {
    core_no: string;
    advice: string[];
    L2cache: {hit_ratio: Figure};
    Cube?: {ratio: Figure};
    Vector?: {ratio: Figure};
    Vector1?: {ratio: Figure};
    memory_unit: MemoryPath[];
}

interface MemoryTables {
    block_id: string;
    advice: string[];
    table_detail: {
        table_name: string;
        header_name: string[];
        row: {name: string; value: string[]}[];
    }[];
}

interface Occupancy {
    op_type: string;
    advice: string;
    op_detail: {
        core_id: number;
        core_detail: {
            subcore_type: string;
            subcore_id: string;
            cycles: Figure;
            throughput: Figure;
            L2cache_hit_rate: Figure;
        }[];
    }[];
}

interface Roof {
    bw_name: string;
    bw: number;
    computility_name: string;
    computility: number;
    point: [number, number];
    ratio: Figure;
}

interface Rooflines {
    advice: string;
    multiple_rooflines: {title: string; rooflines: Roof[]}[];
}

type AddressRanges = [string, string][];

interface CacheSet {
    'Cacheline Id': number;
    Hit: {Value: [number, number]; 'Address Range': AddressRanges};
    Miss: {Value: [number, number]; 'Address Range': AddressRanges};
}

/** A source line or an instruction. A measure may be a list, with a value for each core. */
type HotRow = Record<string, any>;

interface HotLines {
    'Files Dtype': {Lines: Record<string, number>};
    Files: {Source: string; Lines: HotRow[]}[];
}

interface HotInstructions {
    Cores: string[];
    'Instructions Dtype': {Instructions: Record<string, number>};
    Instructions: HotRow[];
}

interface BoardMetrics {
    cores: {block: number; name: string}[];
    groups: {name: string; columns: {name: string; values: Figure[]}[]}[];
}

interface SimulatedCore {
    name: string;
    duration_ns: number;
    executed: number;
    busy_ns: Record<string, number>;
}

interface Simulation {
    soc: string;
    software_device: boolean;
    cores: SimulatedCore[];
}
