import { complain } from "./notices.js";
import { connection } from "./server.js";
import { refresh, sendSettings, startFollowing } from "./state.js";
import { startAssistant } from "./assistant.js";
import { startBank } from "./bank.js";
import { startData } from "./data.js";
import { startDwell } from "./dwell.js";
import { startKeyboard } from "./keyboard.js";
import { startListen } from "./listen.js";
import { startScanning } from "./scanning.js";
import { startSettings } from "./settings.js";
import { startTabs } from "./tabs.js";
import { startTeach } from "./teach.js";
import { startTraining } from "./training.js";
import { startVoices } from "./voices.js";
import { startWake } from "./wake.js";
import { startWrite } from "./write.js";
import { startWriting } from "./writing.js";

await refresh().catch(async (error) => {
  complain(error);
  if (!error.isLost) throw error;
  await new Promise((resolve) => connection.addEventListener("back", resolve));
  await refresh();
});
const parts = [startSettings, startVoices, startWrite, startKeyboard, startListen, startTeach, startAssistant, startWake, startBank, startWriting, startTraining, startData];
for (const start of [...parts, startTabs, startDwell, startScanning, startFollowing, sendSettings]) start();
