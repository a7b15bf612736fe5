"use strict";

const PALETTE = [
  "#2f7ed8", "#f28e2b", "#2ca25f", "#e0413f", "#9b5fd0", "#17becf", "#e8c21a", "#ee6fb4",
  "#8c564b", "#9acd32", "#1c3f94", "#b0105f",
];

/** Beyond the palette, hues step by the golden angle. */
function paletteColour(index) {
  if (index < PALETTE.length) return PALETTE[index];
  const channel = (phase) => Math.round(140 + 85 * Math.cos(2.4 * index + phase)).toString(16);
  return `#${channel(0)}${channel(2.1)}${channel(4.2)}`;
}

const formatPores = (count) => `${formatCount(count)} ${count === 1 ? "pore" : "pores"}`;

/** The cut that the user edits: which nodes of the tree are types, with their names and colours. */
class Cut {
  #file;
  #history = [];
  #listeners = [];
  #parents = new Map();

  constructor(file, summaries) {
    this.#file = file;
    this.nodes = file.nodes.map((node, id) => ({ ...node, ...summaries[id] }));
    this.root = this.nodes.length - 1;
    this.leafCount = (this.nodes.length + 1) / 2;
    this.nodes.forEach((node, id) => node.children?.forEach((child) => this.#parents.set(child, id)));
    /** Each has its `node`, `name` and `shade`, a place in the palette. */
    this.types = file.types.map((type, shade) => ({ ...type, shade }));
    this.selected = null;
    this.#index();
  }

  get isEdited() {
    return this.#history.length > 0;
  }

  /** Whether pores have changed type, which the silhouettes of the run do not reflect. */
  get isReshaped() {
    return String(this.types.map((type) => type.node)) !== String(this.#file.types.map((type) => type.node));
  }

  /** Calls `listener` now and after every edit or selection. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  parentOf(node) {
    return this.#parents.get(node);
  }

  typeAt(node) {
    return this.types.find((type) => type.node === node);
  }

  nameOf(node) {
    return this.typeAt(node)?.name ?? this.nodes[node].name;
  }

  colourOf(type) {
    return paletteColour(type.shade);
  }

  isUnder(node, ancestor) {
    while (node < ancestor) node = this.parentOf(node);
    return node === ancestor;
  }

  /** Whether a type is to be drawn at full strength. */
  isLit(type) {
    return this.selected === null || this.isUnder(type.node, this.selected);
  }

  superClusterOf(type) {
    return this.#file.super_clusters.find((node) => this.isUnder(type.node, node)) ?? type.node;
  }

  /** The nodes left by undoing the highest merges under `node`: `count` of them, if it has so many. */
  partsOf(node, count) {
    const parts = [node];
    while (parts.length < count) {
      const highest = Math.max(...parts);
      const { children } = this.nodes[highest];
      if (!children) break;
      parts.splice(parts.indexOf(highest), 1, ...children);
    }
    return parts;
  }

  /** Selecting the selected node again clears the selection. */
  select(node) {
    this.selected = node === this.selected ? null : node;
    this.#announce();
  }

  /** Makes `count` types of all that lies under `node`. One folds it. */
  divide(node, count) {
    const bySize = (a, b) => this.nodes[b].count - this.nodes[a].count;
    const first = this.types.findIndex((type) => this.isUnder(type.node, node));
    const types = this.types.filter((type) => !this.isUnder(type.node, node));
    const replaced = this.types.filter((type) => this.isUnder(type.node, node));
    const freed = replaced.sort((a, b) => bySize(a.node, b.node)).map((type) => type.shade);
    const parts = this.partsOf(node, count);
    const made = new Map();
    for (const part of [...parts].sort(bySize)) {
      const others = [...types, ...made.values()];
      let shade = freed.shift() ?? 0;
      while (others.some((type) => type.shade === shade)) shade++;
      let name = this.#lastName(part);
      while (others.some((type) => type.name === name)) name += "′";
      made.set(part, { node: part, name, shade });
    }
    types.splice(first, 0, ...parts.map((part) => made.get(part)));
    this.selected = node;
    this.#change(types);
  }

  /** Returns why the name was refused, or "". */
  rename(node, name) {
    if (name === this.nameOf(node)) return "";
    if (name === "") return "A type needs a name.";
    if (this.types.some((type) => type.name === name)) return "Another type has this name.";
    this.#change(this.types.map((type) => (type.node === node ? { ...type, name } : type)));
    return "";
  }

  undo() {
    this.types = this.#history.pop();
    this.selected = null;
    this.#index();
    this.#announce();
  }

  toFile() {
    const types = this.types.map(({ name, node }) => ({ name, node }));
    const nodes = this.#file.nodes.map((node, id) => ({ ...node, name: this.#lastName(id) }));
    return `${JSON.stringify({ ...this.#file, types, nodes }, null, 1)}\n`;
  }

  /** A name that the user gave comes back when its node is a type again. */
  #lastName(node) {
    const named = [...this.#history, this.types].flat().findLast((type) => type.node === node);
    return (named ?? this.nodes[node]).name;
  }

  #change(types) {
    this.#history.push(this.types);
    this.types = types;
    this.#index();
    this.#announce();
  }

  /** Sets `typeOfLeaf`, the position in `types` for each leaf. */
  #index() {
    const labels = new Int32Array(this.nodes.length).fill(-1);
    this.types.forEach((type, i) => (labels[type.node] = i));
    for (let node = this.root - 1; node >= 0; node--) {
      if (labels[node] < 0) labels[node] = labels[this.parentOf(node)];
    }
    this.typeOfLeaf = labels.subarray(0, this.leafCount);
  }

  #announce() {
    for (const listener of this.#listeners) listener();
  }
}
