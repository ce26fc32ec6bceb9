-- Requests for wrk. Arguments: what to send, the number of players, and a prefix that makes ids new.
local kind, players, prefix
local sent = 0

function init(args)
  kind, players, prefix = args[1], tonumber(args[2]), args[3]
  math.randomseed(tonumber(prefix))
  wrk.headers["Content-Type"] = "application/json"
end

local function match()
  sent = sent + 1
  local winner = math.random(players) - 1
  local loser = (winner + math.random(players - 1)) % players
  return string.format('{"id":"%s-%d","sides":[["p%d"],["p%d"]],"ranks":[1,2]}', prefix, sent, winner, loser)
end

function request()
  if kind == "match" then
    return wrk.format("POST", nil, nil, match())
  elseif kind == "batch" then
    local matches = {}
    for index = 1, 1000 do matches[index] = match() end
    return wrk.format("POST", nil, nil, '{"matches":[' .. table.concat(matches, ",") .. "]}")
  elseif kind == "player" then
    return wrk.format("GET", wrk.path .. "p" .. (math.random(players) - 1))
  end
  return wrk.format("GET")
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, failed)
end
