/* Tells code on the host which files it must not show beside a box's. */
#include "plan.h"

int sandbox_hidden_paths(const struct sandbox_spec *spec, struct strv *paths, struct error *err)
{
	cleanup_survey struct survey survey = { 0 };

	if (survey_host(spec, &survey, err) < 0)
		return -1;
	strv_extend(paths, &survey.own);
	strv_extend(paths, &survey.secrets);
	strv_extend(paths, &survey.hidden);
	return 0;
}
