// The part of plotly that the pages call. What is inside a figure is not checked.

interface Figure {
  data: object[];
  layout: Record<string, unknown> & { font?: object };
  config?: object;
}

/** An element in which plotly has drawn. */
interface Plot extends HTMLElement {
  data: { customdata: unknown[] }[];
  layout: { xaxis: { autorange: boolean; range: [number, number] } };
  on(event: "plotly_relayout", listener: () => void): void;
}

interface Plotly {
  react(element: Element, figure: Figure): Promise<Plot>;
  relayout(element: Element, changes: object): Promise<Plot>;
  purge(element: Element): void;
  downloadImage(figure: Figure, options: object): Promise<string>;
  Fx: {
    hover(element: Element, points: { curveNumber: number; pointNumber: number }[]): void;
    unhover(element: Element): void;
  };
}

interface Window {
  /** It is there once `loadPlotly` has resolved. */
  Plotly: Plotly;
}
