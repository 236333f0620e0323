// Steps through past positions: those of the game being played, or of a saved one.

import { get } from "./server.js";

export class Replay {
  /** `leave` is absent where there is no game to return to. */
  constructor(scene, { onScene, onRefusal, leave }) {
    this.last = scene.last_move;
    this.move = scene.moves_made;
    this.viewers = scene.viewers;
    this.viewer = scene.viewers[0]?.value ?? "";
    this.onScene = onScene;
    this.onRefusal = onRefusal;
    this.leave = leave;
    this.isFetching = false;
  }

  get query() {
    return { move: this.move, viewer: this.viewer };
  }

  /** One request is under way at a time, so a dragged slider skips the moves that it passes. */
  async show(move, viewer = this.viewer) {
    this.move = move;
    this.viewer = viewer;
    if (this.isFetching) return;
    this.isFetching = true;
    try {
      let asked;
      do {
        asked = this.query;
        this.onScene(await get("past", asked));
      } while (asked.move !== this.move || asked.viewer !== this.viewer);
    } catch (refusal) {
      this.onRefusal(refusal);
    } finally {
      this.isFetching = false;
    }
  }
}
