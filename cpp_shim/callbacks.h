// Has keyed inputs sampled again: on idle after an edit, and before the scene is saved or rendered.
#pragma once

namespace crowdsim {

void addCallbacks();
// Also forgets a sampling that waits for idle.
void removeCallbacks();

} // namespace crowdsim
