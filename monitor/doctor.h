/* `rendertop doctor`: describes this installation, and tries the probe on a scene of known cost. */
#pragma once

/* Returns the status to exit with. */
int doctor(void);
