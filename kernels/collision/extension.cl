/* One phase of extending the list, where work-groups cannot wait for each other. */
#include "kernels/collision/extension.h"

kernel void extend_list(CONTACT_PARAMETERS, EXTENSION_PARAMETERS, uint phase) {
    const Surfaces all = SURFACES;
    const Extension with = EXTENSION;
    take_extension_phase(&all, &with, phase);
}
