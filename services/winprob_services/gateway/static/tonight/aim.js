// Whether the reader may be aiming at a game, in which case no game changes its place.

const REST_MS = 10000; // A pointer that was left lying on the page must not stop it for good.

export class Aim {
  #timer = 0;

  /** @param {HTMLElement} element @param {() => void} released */
  constructor(element, released) {
    const release = () => {
      this.end();
      released();
    };
    const begin = () => {
      this.end();
      this.#timer = setTimeout(release, REST_MS);
    };
    for (const name of ["pointerdown", "pointermove", "touchmove", "wheel"])
      element.addEventListener(name, begin, { passive: true });
    // A finger leaves between a scroll and the tap that follows it.
    element.onpointerleave = ({ pointerType }) => pointerType === "mouse" && release();
  }

  get isTaken() {
    return this.#timer !== 0;
  }

  end() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }
}
