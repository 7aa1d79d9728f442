import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  type Plugin,
  PointElement,
  Tooltip,
} from "chart.js"
import { bounded } from "../../domain/text.ts"
import type { Figure } from "../figures.ts"

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
)

// A line through fewer points than this shows no trend.
const FEWEST_FOR_A_LINE = 3

const ROOM_FOR_VALUE_PX = 56

const LETTER_PX = 6.5

/** An axis gets at most half of the width, and the library would crop a longer label at its start. */
const labelLines = (label: string, width: number): Array<string> =>
  label.split(/ · (.*)/s, 2).map((line) => bounded(line, Math.floor(width / 2 / LETTER_PX) - 2))

/** Writes each bar's value, or each stack's total, at its end, where an axis would have to be read. */
const valuesAtEnds = ({ shape, series, format }: Figure, color: string): Plugin => ({
  id: "valuesAtEnds",
  afterDatasetsDraw: (chart) => {
    const shown = series.flatMap(({ values }, index) => (chart.isDatasetVisible(index) ? [{ values, index }] : []))
    Object.assign(chart.ctx, { fillStyle: color, textBaseline: "middle", textAlign: "left" })
    for (const { values, index } of shape === "stacked" ? shown.slice(-1) : shown) {
      chart.getDatasetMeta(index).data.forEach((bar, row) => {
        const value = shape === "stacked" ? shown.reduce((sum, each) => sum + (each.values[row] ?? 0), 0) : values[row]
        if (typeof value === "number")
          chart.ctx.fillText(format(value), (chart.scales["x"]?.getPixelForValue(value) ?? bar.x) + 8, bar.y)
      })
    }
  },
})

/** Draws in the colours that the page has now. */
export const drawChart = (canvas: HTMLCanvasElement, figure: Figure): { readonly destroy: () => void } => {
  const { shape, labels, remarks, series, format, max } = figure
  const style = getComputedStyle(canvas)
  const color = (name: string): string => style.getPropertyValue(`--${name}`)
  Chart.defaults.font.family = style.fontFamily
  Chart.defaults.color = color("muted")
  const upright = shape === "trend"
  const stacked = shape === "stacked"
  const valueAxis = {
    display: upright || max !== undefined,
    stacked,
    beginAtZero: true,
    ...(max === undefined ? {} : { max }),
    border: { display: false },
    grid: { color: color("line") },
    ticks: { maxTicksLimit: 5, maxRotation: 0, callback: (value: number | string) => format(Number(value)) },
  }
  const labelAxis = {
    stacked,
    border: { color: color("line") },
    grid: { display: false },
    ticks: upright
      ? { maxRotation: 0, autoSkipPadding: 24 }
      : {
          autoSkip: false,
          callback: (row: number | string) => labelLines(labels[Number(row)] ?? "", canvas.clientWidth),
        },
  }
  return new Chart<"line" | "bar", Array<number | null>>(canvas, {
    type: upright && labels.length >= FEWEST_FOR_A_LINE ? "line" : "bar",
    data: {
      labels: [...labels],
      datasets: series.map(({ name, values }, index) => ({
        label: name,
        data: [...values],
        backgroundColor: color(`series-${index}`),
        borderColor: color(`series-${index}`),
        pointStyle: upright && index > 0 ? "rectRot" : "circle",
      })),
    },
    plugins: upright ? [] : [valuesAtEnds(figure, color("text"))],
    options: {
      layout: { padding: { right: upright ? 0 : ROOM_FOR_VALUE_PX } },
      animation: false,
      maintainAspectRatio: false,
      indexAxis: upright ? "x" : "y",
      interaction: { mode: "index", axis: upright ? "x" : "y", intersect: false },
      datasets: {
        bar: { borderRadius: 3, maxBarThickness: upright ? 56 : 18 },
        line: { borderWidth: 2, pointRadius: 2.5, spanGaps: true, cubicInterpolationMode: "monotone", clip: 8 },
      },
      scales: upright ? { x: labelAxis, y: valueAxis } : { x: valueAxis, y: labelAxis },
      plugins: {
        legend: { display: series.length > 1, position: "bottom", labels: { usePointStyle: true, boxHeight: 7 } },
        tooltip: {
          callbacks: {
            label: ({ dataset, raw }) => ` ${dataset.label ?? ""}: ${typeof raw === "number" ? format(raw) : "none"}`,
            footer: ([item]) => (item && remarks?.[item.dataIndex]) ?? "",
          },
        },
      },
    },
  })
}
