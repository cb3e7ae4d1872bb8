/* What the tests use of <omp.h>, which comes only with libomp. */
#include <stdio.h>

typedef struct {
    void *word;
} omp_lock_t, omp_nest_lock_t;

int omp_get_thread_num(void), omp_get_num_threads(void), omp_get_max_threads(void),
    omp_in_parallel(void), omp_in_final(void), omp_get_level(void), omp_get_active_level(void),
    omp_get_ancestor_thread_num(int), omp_get_team_size(int), omp_get_dynamic(void),
    omp_get_max_active_levels(void), omp_get_thread_limit(void), omp_test_lock(omp_lock_t *),
    omp_test_nest_lock(omp_nest_lock_t *);
void omp_set_num_threads(int), omp_set_dynamic(int), omp_set_max_active_levels(int),
    omp_set_schedule(unsigned, int), omp_get_schedule(unsigned *, int *),
    omp_init_lock(omp_lock_t *), omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *),
    omp_destroy_lock(omp_lock_t *), omp_init_nest_lock(omp_nest_lock_t *),
    omp_set_nest_lock(omp_nest_lock_t *), omp_unset_nest_lock(omp_nest_lock_t *),
    omp_destroy_nest_lock(omp_nest_lock_t *);
