// What the server sends. lab/panels.py and lab/forms.py make these.

/**
 * @typedef {[row: number, column: number]} Place
 * @typedef {"north" | "east" | "south" | "west"} Heading
 * @typedef {Record<string, any>} Setup A world's name, its options, and settings
 * @typedef {import("./vendor/preact.js").ComponentChildren} Children
 *
 * @typedef {object} Scene
 * @property {string[]} tiles
 * @property {Place | null} [agent]
 * @property {Heading | null} [heading]
 * @property {Place[]} [body]
 * @property {Place | null} [food]
 * @property {string} [text]
 * @property {string | null} [ending]
 *
 * @typedef {Scene & {score: number, reward: number, length: number}} Game
 * @typedef {{kind: string, place: Place, label?: string, size?: number}} Mark
 * @typedef {[row: number, column: number, value: number, arrows: number]} ValuedCell
 *
 * @typedef {object} World
 * @property {string} name
 * @property {boolean} is_snake
 * @property {boolean} solvable
 * @property {string[]} actions
 * @property {string} score_name
 * @property {number | null} size
 * @property {Setup} options
 * @property {Mark[]} landmarks
 *
 * @typedef {object} Run
 * @property {number} number
 * @property {Setup} setup
 * @property {World} world
 * @property {Setup} settings
 * @property {string[]} applying The settings that mean something in this run
 * @property {Record<string, number>} dials
 * @property {boolean} has_table
 * @property {boolean} has_network
 * @property {boolean} delays_updates
 * @property {boolean} exact
 * @property {number} episodes
 * @property {number} steps
 * @property {number} share_done
 * @property {boolean} finished
 * @property {boolean} running
 * @property {boolean} watchable Whether the speed is slow enough to see each step
 * @property {number} speed
 * @property {string | null} previous
 *
 * @typedef {object} Field
 * @property {string} help
 * @property {number} [low]
 * @property {number} [high]
 * @property {string[]} [choices]
 *
 * @typedef {object} Forms
 * @property {Record<string, {help: string, options: string[]}>} worlds
 * @property {Record<string, Field>} fields
 * @property {Record<string, {help: string, size: number | null}>} sensors
 * @property {Record<string, string>} suggestions Values worth comparing, by setting
 * @property {Record<string, string>} snake_rewards What each is paid for
 * @property {string[]} map_suffixes
 * @property {number[]} speeds
 * @property {Setup} champion
 * @property {{snake: Setup, map: Setup}} drafts Where a design starts
 * @property {Record<string, number>} limits
 * @property {string | null} join_link
 *
 * @typedef {object} Moment
 * @property {Game} board
 * @property {(number | null)[] | null} values
 * @property {boolean[]} untried
 * @property {{name: string, words: string}[]} senses
 * @property {Mark[]} marks
 *
 * @typedef {object} Terms
 * @property {string} action
 * @property {boolean} explored
 * @property {string | null} ending
 * @property {number} reward
 * @property {number} value
 * @property {number} future
 * @property {number} gamma
 * @property {number} alpha
 * @property {number | null} td_target
 * @property {number | null} td_error
 * @property {number | null} new_value
 *
 * @typedef {object} Update
 * @property {Moment} before
 * @property {Moment} [after]
 * @property {Terms} [terms]
 * @property {number} [number]
 * @property {boolean} [steered]
 * @property {boolean} [reversed] A snake that is told to go backwards goes straight on
 * @property {boolean} [terminated]
 * @property {number | null} [guess]
 * @property {boolean} [guessed_right]
 *
 * @typedef {{row: number, name: string, values: (number | null)[], untried: boolean[], visits: number}} Row
 * @typedef {{headline: string, message: string, suggestion: string, changes: Setup | null}} Finding
 * @typedef {{number: number, setup: Setup, label: string, detail: string, score: number,
 *   score_name: string, is_snake: boolean}} Design
 * @typedef {{label: string, mean: number[], low: number[], high: number[]}} Band
 * @typedef {{mean: number, low: number, high: number}} Estimate
 *
 * @typedef {object} Comparison
 * @property {string} name
 * @property {string} world
 * @property {string} score_name
 * @property {number} seeds
 * @property {number} done
 * @property {number} total
 * @property {boolean} working
 * @property {Outcome | null} outcome
 *
 * @typedef {object} Outcome
 * @property {string} verdict
 * @property {string} by
 * @property {number[]} x
 * @property {(Band & {greedy: Estimate, exploring: Estimate})[]} lines
 *
 * @typedef {object} Task
 * @property {string} name
 * @property {string} title
 * @property {number} place
 * @property {boolean[]} passed
 * @property {string} heading
 * @property {string[]} text
 * @property {string} ask
 * @property {string[] | "number" | null} answers
 * @property {string[][]} panels Rows, each holding panels side by side
 * @property {string[]} dials
 * @property {string | null} moral
 * @property {Setup | null} compare
 *
 * @typedef {object} Panels
 * @property {{learner: Game, random: Game, live: boolean, exploring: boolean, earlier: number[],
 *   recalled: number | null}} boards
 * @property {{episodes: number[], scores: number[], trend: number[], baseline: number | null,
 *   marks: {episode: number, dials: Record<string, number>}[]}} curve
 * @property {{checking: boolean, random: number | null, review: null | {score: number, games: number,
 *   endings: Record<string, number>, findings: Finding[]}}} findings
 * @property {Update} update
 * @property {{first: number, listed: number, total: number, current: number, rows: Row[]}} table
 * @property {{board: Game, cells: ValuedCell[], verdict: string | null}} values
 * @property {{designs: Design[], waiting: boolean}} scoreboard
 * @property {Comparison} comparison
 * @property {{task: Task | null, lessons: {name: string, title: string, blurb: string,
 *   passed: boolean[]}[]}} lesson
 */

export {};
