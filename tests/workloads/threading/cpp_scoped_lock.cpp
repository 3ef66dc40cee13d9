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
    fees++;                          /* race */
  std::lock(from->mutex, to->mutex); /* as std::scoped_lock does */
  std::lock_guard<std::mutex> first(from->mutex, std::adopt_lock),
      second(to->mutex, std::adopt_lock);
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
