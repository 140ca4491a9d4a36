// The time, for deadlines and progress.
#ifndef MCA_BASE_SECONDS_H
#define MCA_BASE_SECONDS_H

// From an arbitrary start.
double mca_seconds_now(void);

#endif
