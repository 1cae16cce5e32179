// The operations of the adapter protocol, carried out with the user's packages.

import { Changes } from "./changes.js";
import { playToClient } from "./client.js";
import { driveClient } from "./drive.js";
import { Refusal } from "./errors.js";
import { KeptEvents } from "./events.js";
import { outcomeOf } from "./outcome.js";
import { loadPackages } from "./packages.js";
import { View } from "./view.js";

/** @import { Options, Packages } from "./packages.js" */
/** @import { ClientRequest, DriveRequest, FactsRequest, FeedRequest, ReplayRequest, State, ValidateRequest } from "./types.js" */
/** @import { ClickRequest, RenderRequest } from "./view.js" */

/** Each method that takes a request gives the members of its reply. */
export class Adapter {
  #packages;
  #view;
  #changes = new Changes();
  #events = new KeptEvents();
  /**
   * The state of the last replay, which `render` shows.
   * @type {State | undefined}
   */
  #state;

  /** @param {Options} options */
  static async start(options) {
    return new Adapter(await loadPackages(options));
  }

  /** @param {Packages} packages */
  constructor(packages) {
    this.#packages = packages;
    this.#view = new View(packages.renderer);
  }

  loaded() {
    return this.#packages.description;
  }

  /** The optional operations that these packages allow. */
  abilities() {
    const abilities = ["render", "step", "keep"];
    if (this.#packages.contracts?.agentUiConformanceFixtures) abilities.push("fixtures");
    if (this.#packages.projection.createAgentUiProjector) abilities.push("feed");
    if (this.#packages.loadClient) abilities.push("client");
    if (this.#packages.contracts) abilities.push("validate");
    if (this.#packages.projection.replayAppServerFacts) abilities.push("facts");
    return abilities;
  }

  /** @param {ReplayRequest} request */
  async replay({ fixture, validate, mayRefuse, step, keptEvents }) {
    const { contracts, projection } = this.#packages;
    if (keptEvents !== undefined) fixture.events = this.#events.after(keptEvents, fixture.events);
    const { state, failedClosed, sequenceViolations } = await projection.replayAgentUiFixture(fixture);
    if (failedClosed && !mayRefuse) {
      const codes = new Set(sequenceViolations?.map((violation) => violation.code));
      throw new Refusal(`it refuses a stream that is legal (${[...codes].join(", ")})`);
    }
    this.#state = state;
    if (step === "first") this.#changes = new Changes();
    if (step) return { change: this.#changes.to(this.#withCoding(state)) };
    const reply = { state: this.#withCoding(state), failedClosed };
    if (!validate) return reply;
    return {
      ...reply,
      issues: contracts?.collectAgentUiFixtureValidationIssues?.(fixture),
      stateIssues: contracts?.collectProjectionStateValidationIssues?.(state),
    };
  }

  /** @param {ValidateRequest} request */
  async validate({ calls }) {
    const outcomes = [];
    for (const call of calls) outcomes.push(await outcomeOf(this.#packages.contracts, call.function, [call.input]));
    return { outcomes };
  }

  /** @param {FactsRequest} request */
  async facts({ events, readModel, evidenceExport }) {
    const { projection } = this.#packages;
    if (!projection.replayAppServerFacts) throw new Refusal("it has no entry for App Server facts");
    const { state } = await projection.replayAppServerFacts({ events, readModel, evidenceExport });
    return { state };
  }

  /** @param {FeedRequest} request */
  feed({ events }) {
    const { projection } = this.#packages;
    if (!projection.createAgentUiProjector) throw new Refusal("it has no incremental projector");
    const projector = projection.createAgentUiProjector();
    for (const event of events) projector.apply(event);
    return { state: this.#withCoding(projector.getState()) };
  }

  /** @param {RenderRequest} request */
  render(request) {
    return this.#view.render(this.#state, request);
  }

  /** @param {ClickRequest} request */
  async click(request) {
    return { ...(await this.#view.click(request)), state: this.#withCoding(this.#state) };
  }

  /** @param {ClientRequest} request */
  async client(request) {
    return { ...(await playToClient(await this.#loadClient(), request)), canDrive: true };
  }

  /** @param {DriveRequest} request */
  async drive(request) {
    return driveClient(await this.#loadClient(), request);
  }

  fixtures() {
    return { fixtures: this.#packages.contracts?.agentUiConformanceFixtures };
  }

  #loadClient() {
    if (!this.#packages.loadClient) throw new Refusal("it has no runtime client");
    return this.#packages.loadClient();
  }

  /**
   * Lime derives the coding view from the state, and auic expects it as a field of the state.
   * @param {State | undefined} state
   */
  #withCoding(state) {
    const { projectCodingWorkbenchView } = this.#packages.projection;
    return projectCodingWorkbenchView ? { ...state, coding: projectCodingWorkbenchView(state) } : state;
  }
}
