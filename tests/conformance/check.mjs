// Checks recorded requests and replies against GitHub's OpenAPI descriptions and GraphQL schema.

import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { schema as published } from "@octokit/graphql-schema";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { buildClientSchema, graphqlSync } from "graphql";

/** @typedef {{method: string, url: string, request: string, status: number, response: string}} Exchange */

const DESCRIPTIONS = ["api.github.com", "ghes-3.19"];

// An Enterprise Server answers 404 to these, which Precfix takes for an empty list.
const NOT_IN_ENTERPRISE = /\/security-advisories(\?|$)/;

// With fewer, the recording is broken and a pass would mean nothing.
const MIN_OPERATIONS = 29;

class Description {
  /** @param {string} name */
  constructor(name) {
    const file = new URL(`node_modules/@octokit/openapi/generated/${name}.json`, import.meta.url);
    // Ajv refuses `nullable` without a type.
    this.document = JSON.parse(readFileSync(file, "utf8"), (_, value) => {
      if (typeof value?.nullable !== "boolean" || "type" in value) return value;
      const { nullable, ...schema } = value;
      return nullable ? { anyOf: [{ type: "null" }, schema] } : schema;
    });
    this.name = name;
    this.ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false })).addSchema(this.document, "github");
    this.routes = Object.keys(this.document.paths)
      .map((path) => ({ path, pattern: new RegExp(`^${path.replace("{path}", ".+").replace(/\{[^}]+\}/g, "[^/]+")}$`) }))
      .sort((a, b) => a.path.split("{").length - b.path.split("{").length);
  }

  /** Follows a JSON pointer and any reference at its end. @param {string[]} keys @returns {[string[], any]} */
  at(keys) {
    const found = keys.reduce((node, key) => node?.[key], this.document);
    return found?.$ref ? this.at(found.$ref.split("/").slice(1)) : [keys, found];
  }

  /** @param {string[]} keys @param {unknown} value @returns {string[]} */
  problems(keys, value) {
    const pointer = keys.map((key) => encodeURIComponent(key.replaceAll("/", "~1"))).join("/");
    const validate = this.ajv.getSchema(`github#/${pointer}`);
    return validate(value) ? [] : [this.ajv.errorsText(validate.errors)];
  }

  /** @param {Exchange} exchange @returns {{operation: string, problems: string[]}} */
  check(exchange) {
    const [path, query] = exchange.url.replace(/^.*?\/api\/v3/, "").split("?");
    const method = exchange.method.toLowerCase();
    const route = this.routes.find((each) => each.pattern.test(path) && this.document.paths[each.path][method]);
    if (!route) return { operation: `${method} ${path}`, problems: ["no such operation"] };
    const keys = ["paths", route.path, method];
    const problems = [...this.query(keys, query), ...this.request(keys, exchange), ...this.response(keys, exchange)];
    return { operation: `${method} ${route.path}`, problems };
  }

  /** @param {string[]} keys @param {string=} query @returns {string[]} */
  query(keys, query) {
    const declared = (this.at(keys)[1].parameters ?? []).map((_, index) => this.at([...keys, "parameters", `${index}`]));
    return [...new URLSearchParams(query)].flatMap(([name, text]) => {
      const [where, parameter] = declared.find(([, each]) => each.in === "query" && each.name === name) ?? [];
      if (!parameter) return [`no parameter ${name}`];
      return this.problems([...where, "schema"], parameter.schema.type === "integer" ? Number(text) : text);
    });
  }

  /** @param {string[]} keys @param {Exchange} exchange @returns {string[]} */
  request(keys, { request }) {
    const [where, body] = this.at([...keys, "requestBody"]);
    if (request === "" || request === "{}") return body?.required ? ["the request has no body"] : [];
    if (!body) return ["the request should have no body"];
    return this.problems([...where, "content", "application/json", "schema"], JSON.parse(request));
  }

  /** @param {string[]} keys @param {Exchange} exchange @returns {string[]} */
  response(keys, { status, response }) {
    const [where, declared] = this.at([...keys, "responses", `${status}`]);
    if (declared?.content?.["application/json"]) {
      return this.problems([...where, "content", "application/json", "schema"], JSON.parse(response));
    }
    if (status < 300) return declared ? [] : [`it does not answer ${status}`];
    // Any operation can be refused for its credentials or its repository, and few say so.
    return this.problems(["components", "schemas", "basic-error"], JSON.parse(response));
  }
}

const graphql = buildClientSchema(published.json.data ?? published.json);

/** Runs the query with the reply as its data, which checks the types of both. @param {Exchange} exchange @returns {string[]} */
function graphqlProblems({ request, response, status }) {
  const [{ query, variables }, reply] = [JSON.parse(request), JSON.parse(response)];
  const result = graphqlSync({
    schema: graphql,
    source: query,
    variableValues: variables,
    rootValue: status === 200 ? reply.data : { nodes: [] },
    fieldResolver: (parent, _arguments, _context, field) => parent[field.path.key],
    typeResolver: () => "PullRequestReviewComment",
  });
  return (result.errors ?? []).map((error) => error.message);
}

const folder = process.argv[2];
const lines = readdirSync(folder).flatMap((file) => readFileSync(join(folder, file), "utf8").split("\n"));
/** @type {Exchange[]} */
const exchanges = [...new Set(lines)].filter(Boolean).map((line) => JSON.parse(line));
const [queries, calls] = [true, false].map((wanted) => exchanges.filter((each) => each.url.endsWith("/graphql") === wanted));

const failures = new Set(queries.flatMap(graphqlProblems).map((problem) => `GraphQL: ${problem}`));
const operations = new Set();
for (const name of DESCRIPTIONS) {
  const description = new Description(name);
  const known = calls.filter((call) => !name.startsWith("ghes") || !NOT_IN_ENTERPRISE.test(call.url));
  for (const { operation, problems } of known.map((call) => description.check(call))) {
    operations.add(operation);
    problems.forEach((problem) => failures.add(`${name}, ${operation}: ${problem}`));
  }
}
if (operations.size < MIN_OPERATIONS || queries.length === 0) failures.add("too little was recorded");

failures.forEach((failure) => console.error(failure));
console.log(`${calls.length} exchanges of ${operations.size} REST operations, and ${queries.length} GraphQL queries: ${failures.size} problems`);
process.exitCode = failures.size === 0 ? 0 : 1;
