<?xml version="1.0"?>
<valgrindoutput>
<args><argv><exe>./café</exe></argv></args>
<announcethread><hthreadid>2</hthreadid><stack><frame><ip>0x900</ip></frame></stack></announcethread>
<error><unique>0x1</unique><kind>Race</kind>
  <xwhat><text>Possible data race during write of size 4 at 0x5008 by thread #1</text></xwhat>
  <stack><frame><ip>0x100</ip><fn>f&lt;int&gt;</fn></frame><frame><ip>0x110</ip></frame></stack>
  <xauxwhat><text>This conflicts with a previous read of size 4 by thread #2</text></xauxwhat>
  <stack><frame><ip>0x200</ip></frame></stack>
  <auxwhat>Address 0x5008 is 8 bytes inside a block of size 1,024,000 alloc'd</auxwhat>
  <stack><frame><ip>0x300</ip></frame></stack>
  <auxwhat>Block was alloc'd by thread #1</auxwhat>
</error>
<error><unique>0x2</unique><kind>LockOrder</kind>
  <xwhat><text>Thread #1: lock order "0xA0 before 0xB0" violated</text></xwhat>
  <stack><frame><ip>0x400</ip></frame></stack>
  <auxwhat>Required order was established by acquisition of lock at 0xA0</auxwhat>
  <stack><frame><ip>0x500</ip></frame></stack>
  <auxwhat>followed by a later acquisition of lock at 0xB0</auxwhat>
  <stack><frame><ip>0x600</ip></frame></stack>
</error>
<error><unique>0x3</unique><kind>UnlockUnlocked</kind>
  <xwhat><text>Thread #1 unlocked a not-locked lock at 0xB0</text></xwhat>
  <stack><frame><ip>0x700</ip></frame></stack>
</error>
<error><unique>0x4</unique><kind>Misc</kind>
  <xwhat><text>Thread #1: pthread_cond_{signal,broadcast}: dubious: associated lock is not held by any thread</text></xwhat>
  <stack><frame><ip>0x800</ip></frame></stack>
</error>
<errorcounts><pair><count>7</count><unique>0x1</unique></pair></errorcounts>
</valgrindoutput>
