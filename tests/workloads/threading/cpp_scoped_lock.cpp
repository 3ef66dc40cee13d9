/* Transfers go both ways, and the fee is counted outside the locks. */
#include "twins.h"

#include <mutex>
#include <thread>

struct Account {
  std::mutex mutex;
  long balance = 0;
} one, other;
long fees;

static void transfer(Account *from, Account *to)
{
  if (RACY)
    fees++; /* race */
  std::scoped_lock guard(from->mutex, to->mutex);
  from->balance--;
  to->balance++;
  if (!RACY)
    fees++;
}

int main()
{
  std::thread there(transfer, &one, &other), back(transfer, &other, &one);
  there.join();
  back.join();
}
