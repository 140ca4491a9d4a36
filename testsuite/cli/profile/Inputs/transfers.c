// Makes large transfers of each kind, and fails if one comes back short or with other data.
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 16 << 20, PART = 5000000 };
static char sent[SIZE], got[SIZE];

static struct msghdr *message(char *data) {
  static struct iovec parts[3];
  static struct msghdr whole = {.msg_iov = parts, .msg_iovlen = 3};
  parts[0] = (struct iovec){data, PART};
  parts[2] = (struct iovec){data + PART, SIZE - PART};
  return &whole;
}

int main(void) {
  int device = open("/dev/urandom", O_RDONLY), file = memfd_create("", 0), ends[2];
  assert(read(device, got, SIZE) == SIZE);
  assert(readv(device, message(got)->msg_iov, 3) == SIZE);
  assert(getrandom(sent, SIZE, 0) == SIZE);
  assert(write(file, sent, SIZE) == SIZE);
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  if (!fork()) {
    close(ends[1]);
    assert(writev(ends[0], message(sent)->msg_iov, 3) == SIZE);
    assert(sendmsg(ends[0], message(sent), 0) == SIZE);
    assert(sendfile(ends[0], file, &(off_t){0}, SIZE) == SIZE);
    return 0;
  }
  close(ends[0]);
  for (int i = 0; i < 3; i++) {
    memset(got, 0, SIZE);
    assert(SIZE == (i ? recv(ends[1], got, SIZE, MSG_WAITALL)
                      : recvmsg(ends[1], message(got), MSG_WAITALL)));
    assert(!memcmp(sent, got, SIZE));
  }
  int status;
  assert(wait(&status) > 0 && !status);
  // Where less is normal, nothing waits for more.
  socketpair(AF_UNIX, SOCK_DGRAM, 0, ends);
  for (int i = 0; i < 10000; i++) {
    assert(write(ends[0], sent, 1) == 1);
    assert(1 == (i % 2 ? recv(ends[1], got, 2, MSG_WAITALL) : read(ends[1], got, 2)));
  }
}
