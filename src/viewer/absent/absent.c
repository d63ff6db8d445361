/* Takes the viewer's place in a build that lacks its libraries. */
#include "viewer/viewer.h"

#include <stdio.h>

ts_status view(const view_options *options, ts_error *error) {
    (void)options;
    snprintf(error->message, sizeof error->message,
             "this build has no viewer: install the packages that scripts/packages.txt lists for `view`, and build "
             "again with -DTETSPRING_VIEWER=ON. `tetspring run INPUT -o DIR` simulates without it");
    return TS_DEVICE_FAILED;
}
