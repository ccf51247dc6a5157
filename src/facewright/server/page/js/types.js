/**
 * The shapes of data that the modules share. Steps mirror `facewright/projects/steps.py`.
 *
 * @typedef {[number, number]} Point In the photo's pixels, with their centres at whole numbers.
 * @typedef {[number, number, number, number]} Box x, y, width and height.
 * @typedef {"mask" | "sketch" | "color" | "erase"} Brush
 * @typedef {Brush | "parts" | "reshape" | "move"} Tool
 * @typedef {{tool: Brush | "erase-hints", size: number, paths: Point[][], filled?: boolean,
 *   color?: string}} Stroke
 * @typedef {{kind: "paint", strokes: Stroke[], seed: number}} Paint
 * @typedef {{kind: "recolor", outlines: Point[][], color: string}} Recolor
 * @typedef {{kind: "reshape", points: Point[], amounts: Record<string, number>,
 *   moves: [Point, Point][]}} Reshape
 * @typedef {Paint | Recolor | Reshape} Step
 * @typedef {{past: Step[][], steps: Step[], future: Step[][]}} Timeline
 * @typedef {{box: Box, points: Point[], frame: number}} Face `frame` is its aligned frame's width.
 * @typedef {{key: string, name: string, saved: number, timeline: Timeline}} Work
 */

export {};
