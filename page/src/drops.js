// The files of a drop or of a file dialog. Each comes as {path, file}, with the folders that lead to it.

export function chosenFiles(input) {
  const files = [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  input.value = "";
  return files;
}

// It must be called during the event, after which the items are gone.
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  // Chromium lists a folder on a page from file:// only by handles, which Firefox and Safari lack.
  const lists = items.map((item) => (item.getAsFileSystemHandle ? item.getAsFileSystemHandle().then((own) => ofHandle(own, "")) : ofEntry(item.webkitGetAsEntry())));
  return (await Promise.all(lists)).flat();
}

async function ofHandle(handle, folder) {
  const path = folder + handle.name;
  if (handle.kind === "file") return [{ path, file: await handle.getFile() }];
  const children = await Array.fromAsync(handle.values());
  return (await Promise.all(children.map((child) => ofHandle(child, `${path}/`)))).flat();
}

async function ofEntry(entry) {
  if (entry.isFile) return [{ path: entry.fullPath.slice(1), file: await new Promise((resolve, reject) => entry.file(resolve, reject)) }];
  const reader = entry.createReader();
  const children = [];
  for (;;) {
    const more = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (more.length === 0) return (await Promise.all(children.map(ofEntry))).flat();
    children.push(...more);
  }
}

// Names the files for DuckDB, and gives the source that stands for them all. Each of `drops` is a list of files.
export function arranged(drops, areCampaigns) {
  const things = new Map();
  drops.forEach((files, number) => {
    const loose = files.filter(({ path }) => !path.includes("/") && !/\.(zip|tar|tgz|tar\.\w+)$/i.test(path));
    for (const own of files) {
      // Files that come without a folder belong together, as the raw files of one campaign do.
      const path = loose.length > 1 && loose.includes(own) ? `dropped/${own.path}` : own.path;
      const key = `${number}/${path.split("/")[0]}`;
      if (!things.has(key)) things.set(key, []);
      things.get(key).push({ ...own, path });
    }
  });
  const names = [];
  const files = [];
  const paths = [];
  for (const own of things.values()) {
    const top = own[0].path.split("/")[0];
    const name = names.includes(top) ? `${top} ${names.length + 1}` : top;
    const isCampaign = areCampaigns && things.size > 1 && !top.startsWith("campaign=");
    const folder = isCampaign ? `campaign=${encodeURIComponent(name)}/` : name === top ? "" : `${names.length + 1}/`;
    names.push(name);
    paths.push(folder + top);
    for (const { path, file } of own) files.push({ path: folder + path, file });
  }
  return { names, files, source: paths.length === 1 ? literal(paths[0]) : `[${paths.map(literal).join(", ")}]` };
}
