/* The parts of survey_host. */
#pragma once

#include "plan.h"

/* These add paths with their links resolved. */
void survey_add_resolved(struct strv *list, const char *path);
void survey_add_matches(struct strv *list, const char *pattern);

/* These need survey->home. */
void survey_secrets(const struct sandbox_spec *spec, struct survey *survey);
void survey_account(struct survey *survey);
void survey_outliers(const struct sandbox_spec *spec, struct survey *survey);
void survey_authorities(const struct sandbox_spec *spec, struct survey *survey);
/* This needs the outliers too. */
int survey_mounts(const struct sandbox_spec *spec, struct survey *survey, struct error *err);
int survey_containers(const struct sandbox_spec *spec, struct survey *survey, struct error *err);
/* For a box with root. `shared` are the paths that it gets in another way. */
int survey_system(const struct sandbox_spec *spec, const struct strv *mount_points, const struct strv *shared,
		  struct survey *survey, struct error *err);
