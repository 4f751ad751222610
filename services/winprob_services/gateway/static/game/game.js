// Game: one game if the address names it, and otherwise the search for one.

import { options } from "../common/address.js";
import { showGame } from "./detail.js";
import { showFinder } from "./finder.js";

if (options.id) showGame(options.id);
else showFinder();
