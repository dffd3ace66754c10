// The game on the page of `play`. Reading, writing, solving and trimming moves are the server's.
"use strict";

(() => {
  const { BoardView, Player, Position, counted, kept } = SlidebenchPlayer;
  // An arrow or a swipe names the way a tile slides, which is against the blank's.
  const ARROWS = { ArrowUp: "d", ArrowLeft: "r", ArrowRight: "l", ArrowDown: "u" };
  const SLIDES = { d: "up", r: "left", l: "right", u: "down" };
  const SWIPE_PIXELS = 24;
  const token = document.querySelector("meta[name=token]").content;
  const $ = (id) => document.getElementById(id);

  let puzzle; // as the game began
  let position, view;
  let turns = []; // the letters of each click, key or typed sequence, which Undo takes back whole
  let ownGoal = null; // the puzzle that the page opened with, if its goal has no name
  let plan = null; // the rest of the last hint's solution, while the user follows it
  let hinted = 0;
  let warning = "";
  let changes = 0; // tells when an answer is about a position that has gone
  let solves = 0;
  let games = 0;
  let stopping; // awaited, so that a late Stop cannot hit the next solve

  const played = () => turns.join("");
  const here = () => ({ ...puzzle, tiles: [...position.tiles] });

  function say(text, tone = "") {
    $("message").textContent = text;
    $("message").dataset.tone = tone;
  }

  function complain(text) {
    say(`${text[0].toUpperCase()}${text.slice(1)}.`, "bad");
    $("message").scrollIntoView({ block: "nearest" });
  }

  /** The server's answer, or null once the user has been told why there is none. */
  async function ask(action, request, stillWanted = () => true) {
    let answer;
    try {
      const options = { method: "POST", headers: { "X-Token": token }, body: JSON.stringify(request) };
      answer = await (await fetch(action, options)).json();
    } catch {
      answer = { error: "the server does not answer: run `slidebench play` again" };
    }
    if (!stillWanted()) return null;
    if (answer.error) complain(answer.error);
    return answer.error ? null : answer;
  }

  /** Ask for something slow. Stop, a move or a newer question drops the answer. */
  async function think(action, request, waiting) {
    const solve = ++solves;
    say(`${waiting}\u2026`);
    $("stop").hidden = false;
    const patience = setTimeout(() => {
      if (solve === solves) say(`${waiting}\u2026 A solver's first use compiles it and may build a table.`);
    }, 2000);
    await stopping;
    const answer = solve === solves ? await ask(action, request, () => solve === solves) : null;
    clearTimeout(patience);
    if (solve === solves) $("stop").hidden = true;
    return answer;
  }

  function stopThinking() {
    if ($("stop").hidden) return;
    solves++;
    $("stop").hidden = true;
    stopping = ask("stop", {});
  }

  function draw() {
    const solved = position.solved;
    view.draw(position, (tile, isHome) => {
      if (tile === hinted) return "hinted";
      return solved ? "solved" : isHome ? "home" : "away";
    });
    position.tiles.forEach((tile, cell) => {
      const [row, column] = position.place(cell);
      view.tiles[tile].ariaLabel = `Tile ${tile}, row ${row + 1}, column ${column + 1}`;
    });
    const home = position.tiles.filter((tile, cell) => tile && tile === puzzle.goal[cell]).length;
    $("count").textContent = counted(played().length, "move");
    $("placed").textContent = `${home} of ${counted(puzzle.tiles.length - 1, "tile")} home`;
    for (const id of ["undo", "restart", "copy", "compare"]) $(id).disabled = !turns.length;
    $("hint").disabled = $("solve").disabled = solved;
  }

  async function listMoves() {
    const [change, notation] = [changes, $("notation").value];
    const current = () => change === changes && notation === $("notation").value;
    const answer =
      notation === "blank"
        ? { text: played() }
        : await ask("write", { ...puzzle, moves: played(), notation }, current);
    if (!answer) return;
    $("played").value = answer.text;
    $("played").scrollTop = $("played").scrollHeight;
  }

  function changed() {
    changes++;
    hinted = 0;
    stopThinking();
    if (warning) complain(warning);
    else say(position.solved && !turns.length ? "This board is solved. Scramble for a new one." : "");
    draw();
    listMoves();
  }

  function showSetup() {
    const { height, width, goalName } = puzzle;
    [$("height").value, $("width").value, $("goal").value] = [height, width, goalName];
    if (ownGoal) $("goal").lastChild.disabled = ownGoal.height !== height || ownGoal.width !== width;
  }

  function begin(game) {
    ({ puzzle, warning } = game);
    [position, view, turns, plan] = [new Position(puzzle), new BoardView(puzzle, "button"), [], null];
    view.tiles.forEach((button, tile) => Object.assign(button, { tabIndex: -1, onclick: () => push(tile) }));
    $("board").replaceChildren(view.root);
    $("board").ariaLabel = `Board of ${puzzle.height} rows and ${puzzle.width} columns`;
    const [goal, goalView] = [new Position({ ...puzzle, tiles: puzzle.goal }), new BoardView(puzzle)];
    goalView.draw(goal, () => "solved");
    $("goal-board").replaceChildren(goalView.root);
    $("goal-board").ariaLabel = $("goal-board").title = `Goal: ${goal}`;
    showSetup();
    $("replay").hidden = true;
    $("stage").replaceChildren();
    changed();
  }

  /** Play letters that are legal, or else a single one that runs into the edge. */
  function slide(letters) {
    let tile = 0;
    for (const letter of letters) tile = position.play(letter);
    if (!tile) return;
    turns.push(letters);
    plan = plan?.moves.startsWith(letters) ? { ...plan, moves: plan.moves.slice(letters.length) } : null;
    $("spoken").textContent = `Tile ${tile} ${SLIDES[letters.at(-1)]}`;
    changed();
    if (position.solved) compare(false);
  }

  /** Slide a tile in the blank's row or column, with all those between. */
  function push(tile) {
    const [blankRow, blankColumn] = position.place(position.blank);
    const [row, column] = position.place(position.tiles.indexOf(tile));
    const [down, right] = [row - blankRow, column - blankColumn];
    if (down && right) return say(`Tile ${tile} is not in line with the gap.`);
    slide((down > 0 ? "d" : down < 0 ? "u" : right > 0 ? "r" : "l").repeat(Math.abs(down + right)));
  }

  function undo(count) {
    if (!turns.length) return;
    for (const letter of [...turns.splice(-count).join("")].reverse()) position.undo(letter);
    plan = null;
    changed();
  }

  function replay(title, scene, bringIntoView) {
    const player = new Player(scene);
    $("replay-title").textContent = title;
    $("stage").replaceChildren(player.root);
    $("replay").hidden = false;
    if (bringIntoView) {
      player.root.focus({ preventScroll: true });
      $("replay").scrollIntoView({ block: "nearest" });
      if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
    }
  }

  async function solve() {
    const [start, solver] = [here(), $("solver").value];
    const scene = await think("solve", { ...start, solver }, `Solving with ${solver}`);
    if (!scene) return;
    const { moves } = scene.solution;
    const after = kept(moves) === moves ? "" : `, or ${kept(moves).length.toLocaleString("en")} trimmed`;
    say(`${solver} solves it in ${counted(moves.length, "move")}${after}.`);
    const from = turns.length ? `after your ${counted(played().length, "move")}` : "from the start";
    replay(`Solved by ${solver}, ${from}`, { ...scene, puzzle: start }, true);
  }

  function verdict(length, { best, optimalLength }) {
    const own = position.solved ? `Solved in ${counted(length, "move")}!` : `${counted(length, "move")} so far.`;
    if (!best) return own;
    if (optimalLength === null) return `${own} The solver found a way in ${counted(best.moves.length, "move")}.`;
    if (position.solved && length === optimalLength) return `${own} That is optimal.`;
    return `${own} The shortest solution has ${counted(optimalLength, "move")}.`;
  }

  async function compare(bringIntoView) {
    const moves = played();
    const waiting = `${position.solved ? "Solved! " : ""}Looking for the best solution`;
    const scene = await think("compare", { ...puzzle, moves }, waiting);
    if (!scene) return;
    if (warning) complain(warning);
    else say(verdict(moves.length, scene), position.solved ? "good" : "");
    replay("Your moves, from the start", { ...scene, puzzle }, bringIntoView);
  }

  async function hint() {
    if (position.solved) return;
    plan ??= await think("hint", here(), "Looking for a hint");
    if (!plan) return;
    hinted = new Position(here()).play(plan.moves[0]);
    draw();
    const left = `${plan.optimal ? "" : "at most "}${counted(plan.moves.length, "move")}`;
    say(`Slide tile ${hinted} ${SLIDES[plan.moves[0]]}: ${left} to go.`);
  }

  async function newGame(action, request) {
    const asked = ++games;
    const game = await ask(action, { ...request, goalName: $("goal").value }, () => asked === games);
    if (game) begin(game);
    else if (asked === games) showSetup();
    return game;
  }

  function scramble() {
    newGame("scramble", { height: +$("height").value, width: +$("width").value });
  }

  async function load(event) {
    event.preventDefault();
    if (await newGame("load", { text: $("typed-board").value })) $("board").focus();
  }

  async function playTyped(event) {
    event.preventDefault();
    const change = changes;
    const request = { ...here(), text: $("typed").value, notation: $("notation").value };
    const answer = await ask("read", request, () => change === changes);
    if (!answer) return;
    $("typed").value = "";
    slide(answer.moves);
  }

  async function copy() {
    try {
      await navigator.clipboard.writeText($("played").value);
      say(`Copied ${counted(played().length, "move")}.`);
    } catch {
      $("played").select();
      say("The browser refused to copy. The moves are selected, for you to copy.");
    }
  }

  function onKey(event) {
    if (event.altKey || event.target.closest("input, select, textarea, .sbp-player")) return;
    const plain = !event.ctrlKey && !event.metaKey;
    const key = event.key.toLowerCase();
    if (plain && event.key in ARROWS) slide(ARROWS[event.key]);
    else if (key === "z") undo(1);
    else if (plain && key === "h") hint();
    else return;
    event.preventDefault();
  }

  function listenForSwipes(board) {
    let start = null;
    let swiped = false;
    board.addEventListener("pointerdown", (event) => {
      [start, swiped] = [event.isPrimary ? event : null, false];
    });
    addEventListener("pointercancel", () => (start = null));
    addEventListener("pointerup", (event) => {
      if (!start) return;
      const [right, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
      start = null;
      swiped = Math.hypot(right, down) >= SWIPE_PIXELS;
      if (!swiped) return;
      if (Math.abs(right) > Math.abs(down)) slide(right > 0 ? ARROWS.ArrowRight : ARROWS.ArrowLeft);
      else slide(down > 0 ? ARROWS.ArrowDown : ARROWS.ArrowUp);
    });
    // A drag that stays on one tile ends in a click, too.
    board.addEventListener("click", (event) => swiped && event.detail && event.stopPropagation(), true);
  }

  /** A menu that keeps the focus takes the arrow keys, and its next entry would end the game. */
  function freeArrowsAfterMenus() {
    let pointing = false;
    addEventListener("pointerdown", () => (pointing = true));
    addEventListener("keydown", () => (pointing = false));
    $("tools").addEventListener("change", ({ target }) => {
      if (pointing && target.matches("select")) $("board").focus({ preventScroll: true });
    });
  }

  async function open() {
    const opening = await ask("open", {});
    if (!opening) return;
    const fill = (id, values) => $(id).append(...values.map((value) => new Option(value)));
    const sides = Array.from({ length: opening.longestSide - 1 }, (_, index) => index + 2);
    if (!opening.goals.includes(opening.puzzle.goalName)) ownGoal = opening.puzzle;
    fill("height", sides);
    fill("width", sides);
    fill("goal", opening.goals);
    if (ownGoal) $("goal").append(new Option("your own", ownGoal.goalName));
    fill("solver", Object.keys(opening.solvers));
    $("solver").onchange = () => ($("about").textContent = `${opening.solvers[$("solver").value]}.`);
    $("solver").onchange();
    $("undo").onclick = () => undo(1);
    $("restart").onclick = () => undo(turns.length);
    $("hint").onclick = hint;
    $("scramble").onclick = $("height").onchange = $("width").onchange = scramble;
    $("goal").onchange = () => newGame("aim", here());
    $("loading").onsubmit = load;
    $("solve").onclick = solve;
    $("stop").onclick = () => {
      stopThinking();
      say("Stopped.");
    };
    $("notation").onchange = listMoves;
    $("copy").onclick = copy;
    $("compare").onclick = () => compare(true);
    $("typing").onsubmit = playTyped;
    addEventListener("keydown", onKey);
    listenForSwipes($("board"));
    freeArrowsAfterMenus();
    begin(opening);
    if (!opening.moves) return;
    turns = [...opening.moves];
    for (const letter of turns) position.play(letter);
    changed();
    compare(true);
  }

  open();
})();
