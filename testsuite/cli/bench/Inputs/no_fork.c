// A host that has run out of processes.
#include <errno.h>
#include <unistd.h>

pid_t fork(void) {
  errno = EAGAIN;
  return -1;
}
