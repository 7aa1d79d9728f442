import type { ComponentChildren, VNode } from "preact"
import { useRef, useState } from "preact/hooks"
import { ago, type Badge, type Tone, webLink } from "../../domain/story/words.ts"

const COPIED_MS = 1500

const SIGN_PATHS: Record<Tone, string> = {
  good: "M4.6 8.3l2.3 2.3 4.5-5",
  bad: "M5.4 5.4l5.2 5.2M10.6 5.4l-5.2 5.2",
  attention: "M8 4.4v4.2M8 11.5v.1",
  unchecked: "M5.2 8h5.6",
  active: "M6.8 5l3 3-3 3",
  quiet: "M8 8v.1",
}

/** Each tone has its own shape, and what was not checked is hollow and dashed. */
export const Sign = ({ tone }: { tone: Tone }): VNode => (
  <svg class={`sign ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
    <circle cx="8" cy="8" r="7.25" />
    <path d={SIGN_PATHS[tone]} />
  </svg>
)

export const Pill = ({ tone, word }: Badge): VNode => (
  <span class={`pill ${tone}`}>
    <Sign tone={tone} />
    {word}
  </span>
)

export const IssueId = ({ id }: { id: string }): VNode => <bdi class="id">{/^\d+$/.test(id) ? `#${id}` : id}</bdi>

export const localTime = (at: string): string =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })

export const When = ({ at }: { at: string }): VNode => (
  <time dateTime={at} title={at}>
    {ago(at, Date.now())}
  </time>
)

export const OutLink = ({ url, children }: { url: string | null; children: ComponentChildren }): VNode | null => {
  const href = webLink(url)
  return href === null ? null : (
    <a class="button" href={href} rel="noreferrer">
      {children} <span aria-hidden="true">↗</span>
    </a>
  )
}

/** Where the clipboard is refused, the command is selected instead. */
export const Command = ({ text }: { text: string }): VNode => {
  const [state, setState] = useState("Copy")
  const code = useRef<HTMLElement>(null)
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text)
      setState("Copied")
    } catch {
      if (code.current) getSelection()?.selectAllChildren(code.current)
      setState("Selected")
    }
    setTimeout(() => setState("Copy"), COPIED_MS)
  }
  return (
    <div class="command">
      <code ref={code}>{text}</code>
      <button type="button" onClick={copy}>
        <span aria-live="polite">{state}</span>
        <span class="unseen"> {text}</span>
      </button>
    </div>
  )
}

const lineClass = (line: string): string => {
  if (/^(?:diff |@@|\+\+\+ |--- )/.test(line)) return "hunk"
  return line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : ""
}

export const Excerpt = ({ text, name, isDiff }: { text: string; name: string; isDiff: boolean }): VNode => (
  <pre class="excerpt" tabIndex={0} role="group" aria-label={name}>
    {isDiff ? text.split("\n").map((line) => <span class={lineClass(line)}>{`${line}\n`}</span>) : text}
  </pre>
)

export const Blank = ({ title, children }: { title: string; children: ComponentChildren }): VNode => (
  <section class="blank">
    <h2>{title}</h2>
    {children}
  </section>
)
