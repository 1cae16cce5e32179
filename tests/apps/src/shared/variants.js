const variants = document.documentElement.dataset.variants.split(" ");

/** Whether the page was asked for with this variant. */
export const has = (name) => variants.includes(name);
