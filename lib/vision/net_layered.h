/* Height tells of the class in scenes, but also in scans, cores and sections. Those need fine detail, not a wide view.
 */
#pragma once
#include "vision/net_survey.h"

/* Whether some class is thin, and colour and height alone nearly tell the classes apart. For labels. */
bool mcv_shows_layers(const struct mcv_survey *survey, const struct mcv_dataset *data);
