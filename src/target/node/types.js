// The shapes of auic's requests, and of what the user's packages export. Only the type checker reads this file.

/** @import { Options } from "./packages.js" */
/** @import { ClickRequest, RenderRequest } from "./view.js" */

// The protocol.

/**
 * @typedef {HelloRequest | ReplayRequest | FeedRequest | RenderRequest | ClickRequest | ClientRequest
 *   | DriveRequest | ValidateRequest | FactsRequest | FixturesRequest} Request
 * @typedef {{id: number, op: "hello", protocol: number, options: Options}} HelloRequest
 * @typedef {{id: number, op: "replay", fixture: {events: unknown[]}, validate?: boolean, mayRefuse?: boolean,
 *   step?: "first" | "next", keptEvents?: number}} ReplayRequest
 * @typedef {{id: number, op: "feed", events: unknown[]}} FeedRequest
 * @typedef {{id: number, op: "client", dialect: "v1" | "v2", notifications: unknown[], exchanges: Exchange[]}} ClientRequest
 * @typedef {{id: number, op: "drive", scripts: Script[]}} DriveRequest
 * @typedef {{id: number, op: "validate", calls: {function: string, input: unknown}[]}} ValidateRequest
 * @typedef {{id: number, op: "facts"} & Facts} FactsRequest
 * @typedef {{id: number, op: "fixtures"}} FixturesRequest
 */

/**
 * @typedef {object} Script How a runtime client is made, and what is done with it.
 * @property {"connection" | "gateway" | "drainingGateway" | "bareGateway"} over
 * @property {{sequenceVerifierMode?: string, sequenceVerifier?: Record<string, string>, adapters?: Copies,
 *   middlewares?: Copies}} options
 * @property {Step[]} steps
 */

/** @typedef {number | false | null} Copies What a middleware makes of a text delta. */
/** @typedef {{arrives: unknown[], call: string, args: unknown[], answer: Answer | null}} Step */
/** @typedef {{result?: unknown, error?: {code: number, message: string}}} Answer */
/** @typedef {{events: unknown[], readModel?: unknown, evidenceExport?: unknown}} Facts */
/** @typedef {{method: string, params: unknown, result: unknown}} Exchange A recorded request, and its answer. */
/** @typedef {Record<string, unknown>} State The projected state. auic checks its shape. */

// Lime's packages.

/**
 * @typedef {object} Contracts
 * @property {(fixture: unknown) => unknown[]} [collectAgentUiFixtureValidationIssues]
 * @property {(state: State) => unknown[]} [collectProjectionStateValidationIssues]
 * @property {unknown[]} [agentUiConformanceFixtures]
 */

/**
 * @typedef {object} Projection
 * @property {(fixture: unknown) => Replayed | Promise<Replayed>} replayAgentUiFixture
 * @property {() => {apply(event: unknown): void, getState(): State}} [createAgentUiProjector]
 * @property {(facts: Facts) => Replayed | Promise<Replayed>} [replayAppServerFacts]
 * @property {(state: State | undefined) => unknown} [projectCodingWorkbenchView]
 */

/** @typedef {{state: State, failedClosed?: boolean, sequenceViolations?: {code: string}[]}} Replayed */
/** @typedef {Record<string, unknown>} Ui Components, by name. */

/**
 * @typedef {object} Client
 * @property {new (transport: Transport) => unknown} AppServerConnection
 * @property {(connection: unknown, options?: object) => RuntimeClient} createAgentRuntimeClient
 * @property {(gateway: object, options?: object) => RuntimeClient} createAgentRuntimeClientFromSessionGateway
 */

/**
 * @typedef {object} Transport
 * @property {(request: {id: unknown, method?: string}) => void} send
 * @property {() => Promise<unknown>} nextMessage
 */

/**
 * @typedef {object} RuntimeClient
 * @property {(listener: (...args: unknown[]) => void) => Subscription} subscribeEvents
 * @property {(listener: (...args: unknown[]) => void) => Subscription} [subscribeLifecycleEvents] In v2.
 * @property {(timeout: number) => Promise<unknown>} nextEvent
 * @property {(params: unknown) => Promise<{result?: unknown} | undefined>} readThread
 * @property {(params: unknown) => Promise<{result?: unknown} | undefined>} exportEvidence
 */

/** @typedef {{unsubscribe(): void}} Subscription */

export {};
