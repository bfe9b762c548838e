openapi: 3.1.0
info:
  title: StreamHub
  version: "1"
  description: >
    Content-based publish/subscribe over HTTP. Routes, parameters and fields are only ever added. Workers and managers
    serve only /healthz, /livez and /metrics.
servers:
  - url: /
security:
  - {}
  - token: []

paths:
  /v1/publish:
    post:
      operationId: publish
      summary: Publish events, in order
      description: The content type is not looked at. If any line is bad, nothing is published.
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/process"
        - name: to
          in: query
          description: Refuse unless the channel is a domain of this service.
          schema: {$ref: "#/components/schemas/Name"}
        - name: to_process
          in: query
          description: Send to this one of the domain's processes, rather than to all.
          schema: {$ref: "#/components/schemas/Name"}
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Event"}
          application/jsonl:
            schema: {type: string, description: One event on each line}
      responses:
        "200":
          description: All are acknowledged.
          content:
            application/json:
              schema:
                type: object
                required: [published]
                properties:
                  published: {type: integer}
        "400": {$ref: "#/components/responses/BadInput"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413":
          description: The body is over limits.frame_size.
          content: &error
            application/json:
              schema: {$ref: "#/components/schemas/Error"}
        "415": {description: The body is compressed., content: *error}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/subscribe:
    get:
      operationId: subscribe
      summary: Subscribe, and get server-sent events
      description: The response's headers come once every filter is active. The subscriptions end with the connection.
      parameters:
        - name: filter
          in: query
          required: true
          description: Each gets its position as its id, from "1". An empty one matches everything.
          schema: {type: array, items: {type: string}, minItems: 1}
          example: ["symbol = 'SAP' AND price > 90"]
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/on_slow"
        - $ref: "#/components/parameters/process"
        - name: Last-Event-ID
          in: header
          description: A browser sends it when it reconnects. The stream then starts with a gap.
          schema: {type: string}
      responses:
        "200":
          description: Each `data:` line is a StreamItem.
          content:
            text/event-stream:
              schema: {type: string}
        "400": {$ref: "#/components/responses/BadInput"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/ws:
    get:
      operationId: websocket
      summary: Subscribe, replace, unsubscribe and publish on a WebSocket
      parameters:
        - $ref: "#/components/parameters/channel"
        - $ref: "#/components/parameters/on_slow"
        - $ref: "#/components/parameters/process"
        - name: Sec-WebSocket-Protocol
          in: header
          description: A browser, which cannot set Authorization here, offers "streamhub" and "bearer.TOKEN".
          schema: {type: string}
        - name: durable
          in: query
          description: The durable subscriber to attach to. It is created if need be.
          schema: {$ref: "#/components/schemas/Name"}
      responses:
        "101":
          description: The client sends Requests. It gets one Reply to each, and StreamItems.
        "400": {$ref: "#/components/responses/BadInput"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {description: The durable subscriber lives at another DCCP., content: *error}
        "426": {description: The client did not ask for a WebSocket., content: *error}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/status:
    get:
      operationId: status
      summary: The whole cluster, as `streamhub status --json` shows it
      responses:
        "200":
          description: The status.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Status"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/subscribers:
    get:
      operationId: subscribers
      summary: The subscribers of this DCCP
      responses:
        "200":
          description: At most 10,000, those that lag most first.
          content:
            application/json:
              schema:
                type: object
                required: [total, subscribers]
                properties:
                  total: {type: integer}
                  subscribers: {type: array, items: {$ref: "#/components/schemas/Subscriber"}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /healthz:
    get:
      operationId: health
      summary: The health of this process
      responses:
        "200":
          description: It is ok or degraded.
          content: &health
            application/json:
              schema:
                type: object
                required: [status, reasons]
                properties:
                  status: {enum: [ok, degraded, unavailable]}
                  reasons: {type: array, items: {type: string}}
        "503": {description: It is unavailable., content: *health}

  /livez:
    get:
      operationId: alive
      summary: Whether this process answers at all
      responses:
        "200":
          description: It does, whatever its health.
          content:
            application/json:
              schema: {type: object}

  /metrics:
    get:
      operationId: metrics
      summary: The metrics of this process, for Prometheus
      responses:
        "200":
          description: Every name starts with streamhub_.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}

  /:
    get:
      operationId: dashboard
      summary: The dashboard
      responses:
        "200":
          description: A page that needs nothing from elsewhere.
          content:
            text/html:
              schema: {type: string}

  /openapi.yaml:
    get:
      operationId: openapi
      summary: This description
      responses:
        "200":
          description: OpenAPI 3.1.
          content:
            application/yaml:
              schema: {type: string}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed once the configuration has a service.}

  parameters:
    channel:
      name: channel
      in: query
      schema: {$ref: "#/components/schemas/Name", default: default}
    process:
      name: process
      in: query
      description: What this client is called within its service.
      schema: {$ref: "#/components/schemas/Name"}
    on_slow:
      name: on_slow
      in: query
      description: What the server does when the reader lags.
      schema: {type: string, pattern: "^(spill|block|drop|conflate:.+)$", default: spill}

  responses:
    BadInput: {description: The same request will always be refused., content: *error}
    Unauthorized: {description: The token is missing or unknown., content: *error}
    Forbidden:
      description: The service lacks the grant, or the request comes from a page of another origin or under an unknown name.
      content: *error
    Unavailable: {description: Try again later or elsewhere., content: *error}

  schemas:
    Name: {type: string, pattern: "^[A-Za-z0-9_./:-]{1,128}$"}
    Id: {type: [string, integer], description: Of up to 256 bytes as JSON}
    Event: {type: object, examples: [{symbol: SAP, price: 91.5}]}

    Error:
      type: object
      required: [error]
      properties:
        error: {type: string}
        published: {type: integer, description: So many were acknowledged. Some of the rest may arrive too.}

    StreamItem:
      anyOf:
        - title: Notification
          type: object
          required: [matched, event]
          properties:
            matched: {type: array, items: {$ref: "#/components/schemas/Id"}}
            event: {$ref: "#/components/schemas/Event"}
            sender: &sender
              description: As the server has stamped it, unless it is hidden.
              type: object
              properties: {service: {type: string}, process: {type: string}}
            label: &label
              type: object
              properties:
                secrecy: &names {type: array, items: {type: string}}
                integrity: *names
            parts:
              description: Those of the publisher's that the subscriber may read.
              type: array
              items: {type: object, properties: {name: {type: string}, attributes: *names, label: *label}}
            additions:
              description: Who added each member of the event's `$added`.
              type: array
              items: {type: object, properties: {name: {type: string}, sender: *sender, label: *label}}
            number: {type: integer, description: For a durable subscriber}
        - title: Gap
          description: Notifications may have been lost before this point.
          type: object
          required: [gap]
          properties:
            gap: {type: object, required: [reason], properties: {reason: {type: string}}}
            number: {type: integer, description: For a durable subscriber}
        - title: Conflated
          description: So many notifications have given way to later ones.
          type: object
          required: [conflated]
          properties:
            conflated: {type: object, required: [count], properties: {count: {type: integer}}}
        - title: Attached
          description: The first message to a durable subscriber.
          type: object
          required: [attached]
          properties:
            attached:
              type: object
              required: [subscriptions]
              properties:
                subscriptions:
                  type: array
                  items:
                    type: object
                    required: [id, filter]
                    properties: {id: {$ref: "#/components/schemas/Id"}, filter: {type: string}}
        - title: End
          description: The last item of a stream that the server ends.
          type: object
          required: [error]
          not: {required: [ok]}
          properties:
            error: {type: string}

    Request:
      type: object
      required: [op]
      properties:
        op: {enum: [subscribe, replace, unsubscribe, publish, confirm]}
        request: {$ref: "#/components/schemas/Id", description: Repeated in the reply}
        id: {$ref: "#/components/schemas/Id", description: "For subscribe, replace and unsubscribe"}
        filter: {type: string, description: For subscribe and replace}
        event: {$ref: "#/components/schemas/Event", description: For publish}
        events: {type: array, items: {$ref: "#/components/schemas/Event"}, description: In place of event}
        number: {type: integer, description: "For confirm: all up to this one is handled"}
      additionalProperties: false

    Reply:
      type: object
      required: [ok]
      properties:
        ok: {type: boolean}
        op: {type: string}
        request: {$ref: "#/components/schemas/Id"}
        id: {$ref: "#/components/schemas/Id"}
        error: {type: string}

    Subscriber:
      type: object
      required: [dccp, peer, door, channel, durable, subscriptions, on_slow, notifications, lag_bytes, lag_seconds,
                 dropped, conflated]
      properties:
        dccp: {type: string}
        peer: {type: [string, "null"], description: Null for a durable subscriber that is away}
        door: {enum: [tcp, sse, websocket, null]}
        channel: {type: string}
        durable: {type: [string, "null"]}
        subscriptions: {type: integer}
        on_slow: {enum: [spill, block, drop, conflate]}
        notifications: {type: integer}
        lag_bytes: {type: integer}
        lag_seconds: {type: number}
        dropped: {type: integer}
        conflated: {type: integer}

    Status:
      description: operations.md lists the other fields.
      type: object
      required: [manager, subscriptions, hosts, dccps, slices, moves, finished_moves, lagging, counters]
      properties:
        manager: {type: [string, "null"]}
        subscriptions: {type: integer}
        hosts: &hosts
          type: array
          items:
            type: object
            required: [name, cpu]
            properties: {name: {type: string}, cpu: {type: number}}
        dccps: *hosts
        slices:
          type: array
          items:
            type: object
            required: [id, operator, host]
            properties: {id: {type: string}, operator: {enum: [ap, m, ep, units]}, host: {type: [string, "null"]}}
        moves: &moves
          type: array
          items:
            type: object
            required: [id, slice, from, to]
            properties: {id: {type: integer}, slice: {type: string}, from: {type: [string, "null"]}, to: {type: [string, "null"]}}
        finished_moves: *moves
        lagging: {type: array, items: {$ref: "#/components/schemas/Subscriber"}}
        counters: {type: object, additionalProperties: {type: integer}}
