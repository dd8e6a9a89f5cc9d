// The tabs. A panel is sent "open" and "close".

import { all, byId } from "./dom.js";
import { tell } from "./notices.js";

const tabs = all("[role=tab]");
const panelOf = (tab) => byId(tab.getAttribute("aria-controls"));

export function startTabs() {
  for (const [place, tab] of tabs.entries()) {
    tab.addEventListener("click", () => open(tab));
    tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      tabs.at(next % tabs.length).focus();
      open(document.activeElement);
    });
  }
  open(tabs.find((tab) => `#${panelOf(tab).id}-page` === location.hash) ?? tabs[0]);
  if (!byId("write").hidden) byId("message").focus();
}

function open(chosen) {
  tell("");
  for (const tab of tabs) {
    const panel = panelOf(tab);
    if (tab !== chosen && !panel.hidden) panel.dispatchEvent(new Event("close"));
    panel.hidden = tab !== chosen;
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
  }
  history.replaceState(null, "", `#${panelOf(chosen).id}-page`);
  document.title = `${chosen.textContent} · ownword`;
  byId("panels").scrollTop = 0;
  panelOf(chosen).dispatchEvent(new Event("open"));
}
