// The data that the C++ files in the folder above write. This file is only for the type checker.

/** @typedef {[value: number | null, coverage: number]} Count Below a coverage of 1 it is an estimate. */
/** @typedef {[colour: string, seconds: number]} Piece */
/** @typedef {[thread: number, cpu: number, work: number, ...waits: number[]]} ThreadRow In the categories' order. */
/** @typedef {[end: number, busyCpus: number | null, bytes: number | null, ...perMille: number[]]} Step */
/** @typedef {[depth: number, name: string, look: string, cpu: number, samples: number]} FlameRow */
/** @typedef {[id: number, core: number, socket: number]} Cpu */

/** @typedef {{process: number, open?: boolean, rows: ThreadRow[]}} Part */
/** @typedef {{group: number, share: number, values: Count[]}} Totals */
/** @typedef {Totals & {threads: [process: number, thread: number, values: Count[]][]}} Measurement */
/** @typedef {{name: string, place?: string, calls: string, time: number}} Calls */
/** @typedef {Calls & {wait: number, imbalance?: number}} Construct */
/** @typedef {Calls & {hottest: string}} Gap */
/** @typedef {Calls & {caller: string, wait: string, data: string}} MpiCalls */
/** @typedef {{first: number, line?: number, file?: string, lines: string[], shares: number[], edited: boolean}} Excerpt */
/** @typedef {{name: string, share: number, samples: number, where: string, loop: string}} HotSpot */

/**
 * A region's figures: over the whole run, or at one place in the tree.
 * @typedef {object} Figures
 * @property {string} calls
 * @property {boolean} open
 * @property {number} wall
 * @property {number} least The useful time of the fastest process.
 * @property {number} slowest A process.
 * @property {number} first The process to show until the user chooses one.
 * @property {number} processes
 * @property {number | null} shortest
 * @property {number | null} mean
 * @property {number | null} longest
 * @property {number} [mpi]
 * @property {number} [overhead]
 * @property {(number | null)[]} [team] A time for each category.
 * @property {Piece[]} bar
 * @property {Measurement[]} measurements
 * @property {Part[]} parts
 */

/**
 * @typedef {object} Code
 * @property {number} id
 * @property {string} name
 * @property {string} [wholeName]
 * @property {string} kind
 * @property {string} place
 * @property {string[]} callers
 * @property {boolean} onDevice
 * @property {boolean} splitsWaits
 * @property {Construct[]} constructs
 * @property {Excerpt} [source]
 * @property {string} [noSource] Why there is none.
 * @property {number} [samples]
 * @property {HotSpot[]} [hot] The next three come with this.
 * @property {number} [cpu]
 * @property {FlameRow[]} [flame]
 * @property {Excerpt[]} [hotSource]
 */
/** @typedef {Code & Figures} Region */

/**
 * @typedef {object} TreeNode
 * @property {number} region
 * @property {string} name
 * @property {number | null} parent
 * @property {number} depth
 * @property {string} calls
 * @property {number} wall
 * @property {number} self
 * @property {Totals[]} allThreads
 * @property {Figures} [own] Only if the region has other nodes too.
 */

/**
 * @typedef {object} Breakdown
 * @property {string} scope
 * @property {number} wall
 * @property {string} ownCost
 * @property {{key: string, label: string, seconds: number}[]} slices
 * @property {number | null} efficiency
 * @property {number | null} balance
 * @property {number | null} limit
 * @property {number | null} busy
 */

/**
 * @typedef {object} Rank
 * @property {number} number
 * @property {number} process
 * @property {number} wall
 * @property {number | null} busy
 * @property {number} useful
 * @property {number} mpi
 * @property {string} wait
 * @property {string} [state] Only if it did not finish.
 * @property {number[]} parts In the order of the breakdown's slices.
 * @property {MpiCalls[]} calls
 * @property {Step[]} [history]
 */
/** @typedef {{name: string, parallel: number | null, balance: number | null, communication: number | null}} Level */
/** @typedef {{slowest: number, levels: Level[], ranks: Rank[], calls: MpiCalls[]}} Job */

/**
 * @typedef {object} Timeline Its times are in nanoseconds.
 * @property {string} text
 * @property {number} end
 * @property {boolean} isWhole
 * @property {{name: string, colour: string, region: number | null}[]} labels
 * @property {{name: string, process: number, lanes: number[][]}[]} tracks
 */

/** @typedef {{text: string, evidence: string, next: string, saving: number, region: number | null, place: string}} Finding */
/** @typedef {{name: string, socketWide: boolean, isEvent: boolean, reason?: string}} GroupLabel */
/** @typedef {{name: string, idle: boolean} & Record<"life" | "running" | "blocked" | "preempted", number | null>} Life */

/**
 * @typedef {object} ReportData
 * @property {string} name
 * @property {string} facts
 * @property {string} filtered
 * @property {boolean} complete
 * @property {number | null} wall
 * @property {string[]} notes
 * @property {string[]} warnings
 * @property {string} idle
 * @property {string} checks
 * @property {Gap[]} gaps
 * @property {Life[]} threads
 * @property {Breakdown} [breakdown]
 * @property {Job} [job]
 * @property {{key: string, name: string, legend: string}[]} categories
 * @property {Finding[]} findings
 * @property {{name: string, labels: GroupLabel[]}[]} groups
 * @property {{name: string, host: string}[]} processes
 * @property {{name: string, cpus: Cpu[]}[]} hosts
 * @property {Step[]} history
 * @property {Timeline} [timeline]
 * @property {string} [timelineProblem]
 * @property {Region[]} regions
 * @property {TreeNode[]} tree
 */

/** @typedef {(number | null)[]} Series A value for each of a study's runs. */
/**
 * @typedef {{kind: string, short_name: string, causes: (string[] | null)[], lost: Record<string, Series>} &
 *   Record<"wall_s" | "wall_min_s" | "wall_max_s" | "speedup" | "lost_s" | "margin_s", Series>} StudyRow
 */

/**
 * @typedef {object} StudyData The JSON of --scaling, and two more fields.
 * @property {string} program
 * @property {string} facts
 * @property {string} verdict
 * @property {string | null} next_step
 * @property {string[]} warnings
 * @property {string[]} notes
 * @property {{text: string, place: string | null, next_step: string | null}[]} findings
 * @property {{name: string, threads: number, ranks: number, repeats: number}[]} runs
 * @property {StudyRow[]} regions The whole program is the last.
 * @property {{key: string, name: string}[]} causes
 */
