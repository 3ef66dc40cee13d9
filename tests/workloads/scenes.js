// Known CPU time in two functions that Node.js compiles. Prints "truth SCENE SECONDS".
function seconds() {
  const usage = process.cpuUsage();
  return (usage.user + usage.system) / 1e6;
}

function arithmetic() {
  let total = 0;
  for (let i = 0; i < 300000; i++) total = (total + i * i) % 1000003;
  return total;
}

function sorting() {
  const items = Array.from({ length: 2000 }, (_, i) => (i * 7919) % 2003);
  return items.sort(function compare(a, b) { return a - b; });
}

function measure(scene) {
  const start = seconds();
  while (seconds() - start < 0.4) scene();
  console.log(`truth ${scene.name} ${seconds() - start}`);
}

console.log(`truth pid ${process.pid}`);
measure(arithmetic);
measure(sorting);
