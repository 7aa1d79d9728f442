import type { VNode } from "preact"
import { useEffect, useMemo, useRef } from "preact/hooks"
import type { Card } from "../../domain/story/card.ts"
import { type Figure, figuresOf } from "../figures.ts"
import type { Board } from "../model.ts"
import { drawChart } from "./chart.ts"

const TREND_PX = 220
const BAR_PX = 38
const AXIS_PX = 28
const LEGEND_PX = 40

const Plot = ({ figure }: { figure: Figure }): VNode => {
  const canvas = useRef<HTMLCanvasElement>(null)
  useEffect(() => {
    const element = canvas.current
    if (element === null) return undefined
    let chart = drawChart(element, figure)
    const scheme = matchMedia("(prefers-color-scheme: dark)")
    const redraw = (): void => {
      chart.destroy()
      chart = drawChart(element, figure)
    }
    scheme.addEventListener("change", redraw)
    return () => {
      scheme.removeEventListener("change", redraw)
      chart.destroy()
    }
  }, [figure])
  const bars = figure.labels.length * (figure.shape === "bars" ? figure.series.length : 1)
  return (
    <div
      class="plot"
      style={{
        height: `${figure.shape === "trend" ? TREND_PX : bars * BAR_PX + AXIS_PX + (figure.series.length > 1 ? LEGEND_PX : 0)}px`,
      }}
    >
      <canvas ref={canvas} role="img" aria-label={`${figure.title}. The table below has the numbers.`} />
    </div>
  )
}

const Numbers = ({ figure: { labels, remarks, series, format } }: { figure: Figure }): VNode => (
  <details>
    <summary>Show the numbers</summary>
    <table>
      <thead>
        <tr>
          <td />
          {series.map(({ name }) => (
            <th scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {labels.map((label, row) => (
          <tr>
            <th scope="row">
              {label} {remarks && <small>{remarks[row]}</small>}
            </th>
            {series.map(({ values }) => {
              const value = values[row] ?? null
              return <td>{value === null ? "–" : format(value)}</td>
            })}
          </tr>
        ))}
      </tbody>
    </table>
  </details>
)

const FigureView = ({ figure }: { figure: Figure }): VNode => {
  const drawable = figure.series.some(({ values }) => values.some((value) => value !== null))
  return (
    <section class="panel figure">
      <header>
        <h2>{figure.title}</h2>
        {figure.headline && <strong>{figure.headline}</strong>}
      </header>
      <p class="advice">{figure.note}</p>
      {drawable ? <Plot figure={figure} /> : <p class="none">{figure.whenEmpty}</p>}
      {(drawable || Boolean(figure.remarks?.length)) && <Numbers figure={figure} />}
    </section>
  )
}

export const Insights = ({ board, cards }: { board: Board; cards: ReadonlyArray<Card> }): VNode => (
  <div class="figures">
    {useMemo(() => figuresOf(board, cards), [board, cards]).map((figure) => (
      <FigureView key={figure.title} figure={figure} />
    ))}
  </div>
)
