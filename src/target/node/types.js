// The shapes of auic's requests, and of what the user's packages export. Only the type checker reads this file.

// The protocol.

/**
 * @typedef {HelloRequest | ReplayRequest | FeedRequest | RenderRequest | ClickRequest | ClientRequest
 *   | FixturesRequest} Request
 * @typedef {{id: number, op: "hello", protocol: number, options: Options}} HelloRequest
 * @typedef {{id: number, op: "replay", fixture: unknown}} ReplayRequest
 * @typedef {{id: number, op: "feed", events: unknown[]}} FeedRequest
 * @typedef {{id: number, op: "render", first: boolean}} RenderRequest
 * @typedef {{id: number, op: "click", elements: ElementAddress[]}} ClickRequest
 * @typedef {{id: number, op: "client", dialect: "v1" | "v2", notifications: unknown[], exchanges: Exchange[]}} ClientRequest
 * @typedef {{id: number, op: "fixtures"}} FixturesRequest
 */

/**
 * What `auic.toml` says of a target. `null` stands for Lime's own name.
 * @typedef {object} Options
 * @property {Record<"contracts" | "projection" | "ui" | "client", string | null>} packages
 * @property {string | null} view
 */

/** @typedef {{tag: string, index: number}} ElementAddress The nth element with that tag, from 0. */
/** @typedef {{callback: string, args: unknown[]}} CallbackCall */
/** @typedef {{method: string, params: unknown, result: unknown}} Exchange A recorded request, and its answer. */
/** @typedef {Record<string, unknown>} State The projected state. auic checks its shape. */

// Lime's packages.

/**
 * All that was loaded for a target. What few runs need is loaded on demand.
 * @typedef {object} Packages
 * @property {Projection} projection
 * @property {Renderer} renderer
 * @property {Contracts["collectAgentUiFixtureValidationIssues"]} validate
 * @property {() => Promise<unknown>} loadFixtures
 * @property {(() => Promise<Client>) | undefined} loadClient
 */

/**
 * @typedef {object} Contracts
 * @property {(fixture: unknown) => unknown[]} [collectAgentUiFixtureValidationIssues]
 * @property {unknown[]} [agentUiConformanceFixtures]
 */

/**
 * @typedef {object} Projection
 * @property {(fixture: unknown) => Replayed | Promise<Replayed>} replayAgentUiFixture
 * @property {() => {apply(event: unknown): void, getState(): State}} [createAgentUiProjector]
 * @property {(state: State | undefined) => unknown} [projectCodingWorkbenchView]
 */

/** @typedef {{state: State, failedClosed?: boolean, sequenceViolations?: {code: string}[]}} Replayed */
/** @typedef {Record<string, unknown>} Ui Components, by name. */

/**
 * @typedef {object} Client
 * @property {new (transport: Transport) => unknown} AppServerConnection
 * @property {(connection: unknown) => RuntimeClient} createAgentRuntimeClient
 * @property {(gateway: object) => RuntimeClient} createAgentRuntimeClientFromSessionGateway
 */

/**
 * @typedef {object} Transport
 * @property {(request: {id: unknown, method: string}) => void} send
 * @property {() => Promise<unknown>} nextMessage
 */

/**
 * @typedef {object} RuntimeClient
 * @property {(listener: (...args: unknown[]) => void) => void} subscribeEvents In v1.
 * @property {(listener: (...args: unknown[]) => void) => void} [subscribeLifecycleEvents] In v2.
 * @property {(timeout: number) => Promise<unknown>} nextEvent
 * @property {(params: unknown) => Promise<{result?: unknown} | undefined>} readThread
 * @property {(params: unknown) => Promise<{result?: unknown} | undefined>} exportEvidence
 */

// The parts of React and jsdom that we use.

/** @typedef {{window: BrowserWindow, react: React, reactDom: ReactDom, component: unknown}} Renderer */
/** @typedef {Window & {MouseEvent: typeof MouseEvent}} BrowserWindow */
/** @typedef {{JSDOM: new (html: string, options: object) => {window: BrowserWindow}}} Jsdom */
/** @typedef {{createElement(component: unknown, props: object): unknown}} React */
/** @typedef {{render(element: unknown): void, unmount(): void}} ReactRoot */

/**
 * @typedef {object} ReactDom
 * @property {(container: Element, options: {onUncaughtError(error: unknown): void}) => ReactRoot} createRoot
 * @property {(work: () => void) => void} flushSync
 */

export {};
