"""Texts by another model, which never saw the redaction patterns. They are for reporting only."""

# ruff: noqa: E501

HELD_OUT = {
    "e-mail": """never got the confirmation, sent to «~~~~~.~~~~~~##@gmail.com» checked spam too
pls send the policy docs to «~~~~~~_~~~@yahoo.co.uk».thanks
my uni mail is «s#######@student.~~~~~~.edu.au» and it wont sync
acct email:«xX~~~~~~##Xx@hotmail.com» got banned for no reason
its «~~~~~~~## at gmail dot com»
change it from «~~~~~~~@aol.com» to «~~~~.~~~~~#@proton.me» i lost the old one
550 5.1.1 <«~.~~~~~~~@~~~~~~corp.com»>: Recipient address rejected: User unknown
i signed up w «~~~~~~~+shop@icloud.com» does the plus break it
EMAIL IS «MR¶¶¶¶¶¶##@BTINTERNET.COM» PLEASE REPLY ASAP
reach me on «~~~~~~~## @ outlook.com» not by phone
the link opens /unsubscribe?u=«~~~~~~.~~~~%40gmail.com»&list=promo and then a blank page
oops typed my email as «~~~~~~~~##@gmail,com» at checkout can u fix
{"event":"login_failed","user":"«~~~~~.o'~~~~~@~~~~~~~.ie»","tries":4}
send the transcript here⏎«~~~~~-~~~~~~@gmx.net»⏎need it by fri
write to «~~~~~~.~~~[at]fastmail[dot]com» if the chat drops
my wifes on the claim too, cc her («~~~~~~~19##@comcast.net»)
영수증은 «~~~~~~####@naver.com»으로 보내주세요
가입메일«~~~~~##@hanmail.net»인데 인증메일이 안와요ㅠㅠ
제 메일 «~~~~~~## 골뱅이 네이버 닷컴» 입니다
학교메일 «~~~~####@~~~~~.ac.kr» 로그인이 안됨
계정 연동 «~~~_~~~##@kakao.com»에서 «~~~~~~~#@gmail.com»로 바꿔주셈
보험금 청구서 양식 여기로요⏎«~~~~~~~## @daum.net»
이멜 «~~~~~~###@네이트.com» 맞는지 확인좀
hola no me llega la factura, mi correo es «~~~~~.~~~~~##@hotmail.es»""",
    "phone": """driver can call me on «(^1#) ^##-####» gate is locked
my cell «^0#^######» txt only pls
new number is «07### ######», old one got stolen
adjuster never rang back. «+1 ^1# ^## ####». anytime after 3
not getting the 2fa sms on «+447#########»
ph:«04## ### ###» leave at door if no answer
call my desk «^0#.^##.####» teams is down
whatsapp me «+91 9#### #####» regarding admission
home «020 7### ####» mob «07#########» either is fine
sms_send failed to=«+1^1#^######» status=undelivered code=30003
u can reach me at «^1# ^## ## ##» im at work till 5
my number is «four one five, ^##, ####»
Thanks,⏎Sent from my iPhone⏎M: «+353 (0)87 ### ####»
remove «1-^0#-^##-####» from ur marketing list i keep getting calls
im abroad this semester so ring «0049 151 ########» instead
«^1#-^##-####» thats the phone on the acct
기사님 오시기전에 «010-^###-####»로 연락주세요
폰번호 바꿨어요 «010^#######»이요
연락처 «010 ^### ####» 부재시 문자주세여
집전화는 «02)^##-####» 이고 핸드폰은 «010.^###.####»입니다
해외라서 «+82 10-^###-####» 로 인증문자가 안옴
제번호 «공일공 ^### ####» 상담원 전화좀
보호자(엄마) 번호«010 - ^### - ####»로 등록해주세요
bonjour, le livreur peut m'appeler au «06 ## ## ## ##» merci""",
    "card": """card keeps declining «4### #### #### ###{L}» exp «0^/29» cvv «###»
refund to «52#############{L}» pls
put the premium on my visa «4###-####-####-###{L}», expires «11/2028»
my kid bought 9000 gems with my card «4##############{L}» i want it back
tuition payment failed⏎«54## #### #### ###{L}»⏎«0^/30»⏎cvc «###»
the 3 digits on the back are «###»
mc «51##.####.####.###{L}» got charged twice
POST /pay 402 {"number":"«4##############{L}»","exp_month":"«0^»","exp_year":"«2029»","cvc":"«###»"}
new card «53#############{L}» «0^/28» «###» update my sub
why wont it take «4### ####  #### ###{L}» theres money on it
CARD NO «55## #### #### ###{L}» VALID THRU «12/29» SEC CODE «###»
my debit is «4####### #######{L}» expiry «0^ 28»
not «4### #### #### ###{L}», use the other one «52## #### #### ###{L}»
company cc#«4##############{L}» for the adobe license
sorry forgot, my cards exp date is «0^/31» and ccv «###»
here u go «4### - #### - #### - ###{L}» good til «march 2029»
카드번호 «4###-####-####-###{L}» 유효기간 «0^/29» 결제가 안돼요
신한카드 «51#############{L}»로 결제한거 취소해주세요
보험료 자동납부 카드 변경이요⏎«53## #### #### ###{L}»⏎«29년 0^월»까지⏎cvc «###»
제 카드 뒷면 세자리는 «###»이에요
현질 두번 긁힘;; 카드«4##############{L}» 확인좀
등록금 «55##-####-####-###{L}» 이걸로 할부 되나요 유효기간은 «0^30»
체크카드 «4### #### #### ###{L}» / «11/28» / «###» 입니다
Meine Kreditkarte «54## #### #### ###{L}» gültig bis «0^/29» wird abgelehnt""",
    "id": """ssn «4##-^#-###^» for the life policy
my social is «5##^####^» fafsa says it doesnt match
passport no «5########» need it on the visa letter
drivers licence «D#######» california, add me to the auto policy
NI number «JT ## ## ## C» for student finance
ss# «2## ^# ###^» is that all u need
for age verification my passport is «K¶#######»
DL: «S###-###-##-###-0» (FL) expired last month does that matter
my aadhaar «^### #### ####» is not accepted in the scholarship form
hr_import row 41 rejected: ssn=«3##-^#-###^» duplicate
SIN is «4## ### ##{L}», i need my T2202
customs wants my national id, its «#########»
my sons social security numer «1##.^#.###^» adding him as dependant
uk driving license «HOLT9^0^15#JM9AB» had it 6 yrs no points
nric «S8######D» pls check my claim
pan card «BKQPR####M» for the tournament prize payout
주민번호 «{B}-1######» 입니다 보험 조회해주세요
본인인증 안돼요 민번 «{B}2######»
여권번호«M###A####»로 교환학생 신청했는데 오류나요
운전면허 «11-1#-######-##» 운전자 추가 부탁드립니다
외국인등록번호 «{B}-6######»인데 가입이 안되네요
계정 찾으려구요 주민 «{B} - 1######»
면허번호는 «경기 0#-######-##» 이고 2종보통이요
meu CPF é «###.###.###-##», preciso da nota fiscal""",
    "account": """refund to my iban «DE{KK}##################» pls
routing «0########» acct «##########» for the claim payout
sort code «##-##-##» account no «########»
new direct debit: «GB{KK} NWBK #### #### #### ##»
my checking account is «############» at chase, deposit the aid there
bsb «06#-###» acc «#### ####» thats for the bond refund
prize money can go to «NL{KK}INGB##########»
payroll error: ACH return R03 routing_number=«1########» account_number=«#########»
bank details⏎a/c «##############»⏎hdfc savings
u took the premium from the wrong acount, use my savings «####-####-##»
IBAN:«FR{KK} #### #### #### #### #### ###» still no money after 3 wks
aba «0########» / chk «########»
i paid tuition from «ES{KK} #### #### #### #### ####» on monday did it arrive
wire it to my wells fargo «##########» thx
my TD bank info is transit «#####» account «#######»
closed my old bank. new one is «BE{KK} #### #### ####»
환불계좌 국민 «######-##-######» 입니다
카뱅 «3333-##-#######»로 넣어주세요
보험금은 신한은행 «110#########» 으로 받을게요
장학금 계좌 변경요⏎농협 «302-####-####-##»
우리«1002 ### ######» 여기로 환불ㄱㄱ
자동이체 통장 «###-######-#####»(하나)에서 두번 빠져나갔어요
토스뱅크 «1000-####-####» 제 계좌에요 입금 언제되나요
il mio IBAN per il rimborso è «IT{KK}X######################»""",
    "ip": """my ip is «7#.1##.1#.1##» did u ban it
vpn wont connect from home, whatismyip says «8#.^#.1##.^#»
sshd[2210]: Failed password for invalid user from «18#.1##.^#.1##» port 51422 ssh2
got a mail about a login from «9#.1##.1##.^» that wasnt me
pls whitelist my home addr «6#.^#.1##.^#» for the library proxy
friends cant join me on «7#.^#.^#.1##»:25565
my ipv6 is «2601:¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤:¤¤¤¤» and matchmaking fails
«8#.1##.^#.1##» - - [12/Mar/2025:09:14:02 +0000] "GET /my/orders HTTP/1.1" 403 512
X-Forwarded-For: «15#.^#.1##.^#»⏎thats me getting blocked
checkout says Access denied. Your IP:«9#.^#.1##.1##»
{"client_ip":"«14#.1##.^.1##»","action":"quote_submit","result":"blocked"}
someone in lobby said my ip «6#.1##.1##.^#» out loud and now im lagging out
exam system flagged me bc my address jumped from «13#.^#.^#.1##» to «8#.1##.^.^#»
session dropped peer=[«2a02:¤¤¤¤:¤¤¤:¤¤¤¤::¤¤¤¤»]:50112
my static is «5#.1##.^#.^#»/32 add to the firewall rule pls
home ip «7# . 1## . ^# . 1##» (spaces so chat doesnt eat it)
제 아이피 «12#.1##.^#.1##»인데 차단된거 같아요
해킹당한듯 접속기록에 «11#.^#.1##.^#» 찍혀있음
재택 IP «18#.^#.1##.1##» 방화벽 허용 부탁드립니다
수강신청 중에 튕겼어요⏎접속IP:«17#.1##.^#.^»
우리집 공인ip«5#.^#.1##.^#»에서만 결제창이 안떠요
[경고] 로그인 5회 실패 (접속지 «2001:e60:¤¤¤¤:¤¤¤¤::¤¤:¤¤¤¤») 이거 저 맞아요
자취방 아피 «61.^#.1##.1##» 정지 풀어주세요ㅠ
мой айпи «9#.1##.^#.1##», не могу зайти на сервер""",
    "secret": """my password is «Maple~~~##!» and it says incorrect
code i got by text is «######»
tried pw «~~~~~~####» and it locked me out
export OPENAI_API_KEY=«sk-proj-§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§» still gives 401
my pin is «####» can u unlock the policy app
git push fails with token «ghp_§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»
Authorization: Bearer «eyJhbGciOiJIUzI1NiJ9.eyJ§§§§§§§§§§§§§§§§§§§§§§§§.§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§»⏎< HTTP/1.1 403
steam guard sent «¶¶¶¶¶» but ur launcher says expired
changed my pasword from «Winter20##» to «Tr0ut$~~~~#» and now neither works
cant connect: postgres://labuser:«§§§§§§§§§§§§»@db:5432/thesis
authenticator shows «### ###» hurry before it changes
lost my phone, backup code «~~##-~#~~-##~~»
«~~~~~Dog##» is the temp password IT gave me, doesnt work on the laptop
aws_access_key_id = «AKIA¶¶¶¶¶¶¶¶¶¶¶¶¶¶¶¶»⏎aws_secret_access_key = «§§§§§§§§§§§§§/§§§§§§§§§§§§§§§§§§§§§§§§§§»
my wifi passphrase is "«purple ~~~~~ kettle river»" and the printer wont join
reset link is broken /account/reset?token=«¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤»
비번 «~~~~####!@» 맞는데 로그인이 안돼요
인증번호 «######» 왔어요
2차비번«######»인데 자꾸 틀렸다함
카드 비밀번호 «####» 입력했는데 오류나요
포털 임시 패스워드가 «§§§§§§§§§§»로 왔는데 안먹혀요
api키 «AIza§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§§» 넣었는데 403 뜹니다
배송메모: 공동현관 비번 «####*» 누르고 들어오세요
mi contraseña es «Luna~~~####» y no me deja entrar""",
    "name": """hi my name is «Dolores Whitcombe» and my parcel never came
this is «Tunde Afolabi» from accounts, laptop wont boot
im «priyanka deshmukh», second year bio, cant see my timetable
«Marek Zielinski» here. any news on my claim
still waiting on the refund.⏎⏎Regards,⏎«Fiona McAllister»
name: «Nguyen Thi Hanh»⏎issue: wrong size
my real name is «Kaito Morishita» the acct is just a gamertag
MY NAME IS «GERALD P. HUXLEY» AND I WANT A HUMAN
u spelled my name wrong on the diploma its «Siobhán O'Rourke»
the names «deshawn pickett» btw
policy is under my name, «María José Quintanilla»
you can call me «Bea»
I am Dr. «Yasmin al-Khatib» and I need access to the grading portal
my first name is «Anders» last name «Lindqvist»
got married, i go by «Hannah Osei-Brandt» now pls update my login
my nmae is «luca ferraro» cant find my order
ok that fixed it thx - «Wei Ling»
안녕하세요 «김도윤»입니다 주문 취소하려구요
제 이름은 «박서린»이고 보험 해지 문의요
경영학과 3학년 «최하람»이라고 합니다 휴학 신청 어떻게 해요
성함이요? 저 «남궁민재»요
재무팀 «오세빈» 대리입니다 vpn이 안붙어요
계정 명의 본인이고 이름«정우솔» 복구좀 해주세요
빠른 처리 부탁드립니다.⏎«한예담» 드림""",
    "birth": """dob «0^/1#/198#»
i was born on «March 1#, 197#» does that change the quote
my birthday is «2nd of june 199#» and i never got the coupon
game thinks im 12, my real bday is «1#.0^.200#»
date of birth «200#-0^-1#» its wrong on my student record
D.O.B: «1#-Oct-196#»
adding my daughter to the plan, born «^/1#/1#»
for verification my birthdate is «0^1#198#»
{"applicant":{"dateOfBirth":"«199#-11-0^»","status":"pending"}}
born «sept ^ '8#», non smoker, how much for term life
u asked for date of brith, its «1# 0^ 197#»
«1#/0^/199#» is my dob
i turned 18 already!! b-day «jan 1#th 2005» remove the parental lock
husbands DOB «^-1#-195#» mine «11-^-196#»
reset page wants my birth date, i put «1# April 198#» and it says no match
i was born the «fourth of july nineteen sixty two»
Birthday⏎«199#/0^/1#»⏎anything else u need?
생년월일 «{B}» 입니다
«199#년 ^월 1#일»생인데 보험료 얼마에요
생일 «200#.0^.1#»인데 성인인증이 안됨
제 생년월일은«198#0^1#»이요
아이가 «201#-0^-1#» 출생인데 어린이보험 되나요
학적에 생일 잘못됐어요 «0#년 ^월 ^일»이 맞아요
생년월일: «9#/0^/1#» 비번 초기화 부탁드려요""",
    "address": """ship it to «^## Larkspur Ave, Apt ^B, Dayton, OH 454##» instead
i moved, new address «^# Thornfield Road, Leeds LS# ^QT»
pipe burst at my house «^### w maple st» need someone today
send the replacement laptop to⏎«^## Kestrel Drive⏎Unit 1#⏎Boise ID 837##»
i live at «^# birchwood close» and the driver left it next door
mail my diploma to «Flat ^, 1# Marlowe Gardens, London N1# ^RD»
billing addy is «1### NE ^4th St Bellevue WA» store wont accept it
collectors edition should go to «^/1# Banksia Cres, Frankston VIC 3199»
MY HOME IS «^### COUNTY ROAD 1#, TYLER TX 757##» WHY IS IT NOT COVERED
label_create failed ship_to="«^## Rue Sherbrooke O, Montreal QC H3A ^B#»" reason=no_service
car is parked overnight at mine, «^## Camino del Sol, Tucson»
wrong adress!! its «^#A Old Mill Lane» not the one on the order
im off campus now at «^## college pkwy apt ^##» update my record
deliver to my place «Flat ^0#, Lotus Residency, 1# MG Road, Pune 4110##»
«^# Harcourt Terrace, Dublin 2» is where i live, can u collect the monitor from there
home: «Blk ^## Tampines St ^1, 0^-1##, Singapore 52####»
배송지 «서울 마포구 성미산로 ^#, ^0#호»로 변경해주세요
이사했어요 «경기도 수원시 영통구 매영로 ^## 10^동 1#0^호»입니다
저희집 «부산 해운대구 좌동 1###-^» 누수 접수요
졸업증명서 우편으로요⏎«대전 유성구 대학로^#번길 ^# 한빛빌라 ^0^호»
경품 받을 주소 «인천시부평구길주로^##» 이요
재택중이라 노트북은 집으로 «성남시 분당구 정자일로 1## B동 ^0^호» 보내주세요
반품 수거는 «봉천동 ^##-1# 2층»으로 와주세여
kids are with me at «^# saltmarsh way hull» so send the cheque there""",
}

HELD_OUT_HARMLESS = """my address is the same as last time
is the £25 gift card valid online too
im Fully Comp so is the windscreen free
level 60 paladin lost 1.250.000 gold after the rollback
when is the Bachelor of Nursing open day
wifi password changed again? who do i ask
도로명 주소 검색이 안돼요
택배 3박스 중 1박스만 왔어요
where is order «1##-#######-#######»
order no «##########» still says processing
tracking «1Z¶¶¶¶¶¶##########» hasnt moved since tuesday
usps says 9400 «#### #### #### #### ##» delivered but nothing here
i was charged $1,249.99 instead of $1,199.00
promo code SPRING25 isnt working
is SKU «####-###-####» coming back in stock
the barcode on the box is «501##########»
do you have the Ralph Lauren polo in medium
I am tired of repeating myself
this is ridiculous
my name is spelled wrong on the label how do i fix it
can i change my delivery address after ordering
ordered on 03/14/2025 and it still hasnt shipped
its a birthday present so i need it by June 12
is the Oxford Street store open sundays
sofa is 210 x 95 x 88 cm will it fit thru a 76 cm door
my card was declined 3 times
where do i find the cvv on an amex
the milk expires 09/26 is that right
invoice INV-2025-«######» has the wrong VAT
RMA «########» was approved, when is pickup
i want the Billy bookcase not the Malm
Im Looking For A Refund
do u ship to Austin or only Dallas
i bought 2 Court Vision sneakers and got one pair
sizes 100 110 120 all sold out??
call me back when its in stock
the coupon is 20% off @ checkout but it didnt apply
need a 4 pin connector not the 6 pin
model no WH-1000XM5 left ear is dead
transaction ref «¤¤¤¤¤¤¤¤-¤¤¤¤-4¤¤¤-a¤¤¤-¤¤¤¤¤¤¤¤¤¤¤¤» shows pending
my deductible went from 500 to 1000 why
the accident was on 12 Feb 2025 around 5:40pm
got rear ended on I-95 near exit 24
premium is 148.62/mo can i pay yearly
does the Gold 2500 plan cover physio
coverage limits 100/300/100 is that enough
I am Insured Through Work do i still need this
its a 2019 Toyota Camry with 84,000 miles
do you need my social security number for a quote
my passport was stolen in Lisbon is that covered
drivers license expires next year, do i have to tell u
policy runs 01/01/2025 - 12/31/2025 correct?
what does denial code CO-45 mean
is procedure code 99213 covered
can i pay by bank account instead of card
how many digits is a routing number
why do you need my date of birth
house was built in 1974 roof redone 2016
is St Marys hospital in network
sum insured 1 500 000 seems too low
form 1095-B never came
im the policyholder
body shop quoted 3450.00 parts plus 1200 labor
see section 4.2.1.3 of the policy wording
baby is due in the spring when do i add her
its a 10 minute drive to work
renewal date 2025-11-01 can i move it
this is Progressive right? or did i get transferred
im 2 payments behind will it lapse
is the Blue Cross card accepted abroad
game crashes since patch 14.2.1
error 0x80070005 on launch
client version 1.0.3.27 wont update
im Diamond 2 and getting matched with bronzes
I am Groot skin didnt unlock
bought 13500 gems only got 6500
match id «##########» the other team was hacking
ping goes from 30 to 250 every few mins
stuck at coords -1204, 64, 3381
world seed «-################» has no villages
Arthur Morgan is stuck in a wall in chapter 3
my battle pass is gone
season pass: not showing in library
the secret boss wont spawn
i have 450 tokens and the shop says 0
rtx 4070 driver 551.86 getting 40 fps
2560x1440 144hz option is missing
how do i change my character name
someone hacked my account and changed the password
the key for the Crypt of Ashes door didnt drop
my high score 4815162342 vanished from the leaderboard
is EU West down or just me
im playing Jinx and her ult does no dmg
the quest says go to Baker Street but theres no marker
will i get ip banned for using a vpn
error code 279 every time i join
k/d/a was 12/03/15 and i still lost rank
anniversary event ends Oct 31 2025 right?
Call me crazy but drop rates got nerfed
Build 20250312.«####» freezes at 99%
cant register for CS 101 section 003
CRN «#####» says closed but shows 4 seats
is the exam in Room 204 Wilson Hall
deadline is 15/01/2026 or 16th?
does the library have ISBN 978-0-«###»-«#####»-«#»
cant open doi 10.1016/j.cell.2020.«##».«###»
my essay is on Jane Austen which citation style do i use
I am International and need housing
min gpa 3.25 for the Fulbright?
tuition is 18,450 for 2025-2026 can i split it
im a Computer Science major
lost my student id card where do i get a new one
do i need a passport copy for enrolment
lecture runs 0900-1030 and clashes with my lab
my name isnt on the class list
is campus closed on Martin Luther King day
ielts 7.5 7.0 6.5 7.0 is that enough
this is Week 6 and i still have no tutor
which bus goes from Union Station to north campus
class of 2027, when is orientation
i need 120 credits and have 96
how long does the student email stay active after graduating
Born a Crime is on the reading list, any copies left
module code MATH«####» isnt on moodle
the pass mark is 40 right
my account balance shows 2310.50 but i paid
can i use a preferred name on my diploma
application ref format looks like YYYY-NNNNN where do i find mine
the quiz wants pi as 3.14159265358979 and marks me wrong
im new here
my password is expired
forgot my password and the reset link is dead
password must be 12 characters?? since when
my pin is blocked after 3 tries
the verification code never arrives
where do i generate an api key
token expired, please sign in again
ticket INC«#######» has been open 9 days
windows 10.0.19045.4291 wont install KB5036892
chrome 124.0.6367.91 keeps crashing
dev server on 127.0.0.1:8080 refuses connections
is the subnet mask 255.255.255.0
2025-04-02T08:15:33.120Z ERROR pool timeout after 30000ms
commit «¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤¤» broke the build
npm i react@18.2.0 fails with ERESOLVE
logo@2x.png wont upload
docs say set API_KEY=<your-key-here> but where
password: ******** is all it shows
printer on 3rd floor HP LaserJet M404dn is jammed again
Jenkins is down and so is Jira
{"status":500,"ts":17«###########»,"retry":false}
disk shows 512110190592 bytes but only 20gb free
java.lang.NullPointerException⏎  at com.shop.Cart.total(Cart.java:214)
PasswordAuthentication no is set in sshd_config should i change it
I am Admin on this laptop but cant install anything
outlook keeps asking for my password every 5 mins
max_tokens=4096 gives me a 400
open ports 8080 8443 9000 on the test box pls
Hi Team,⏎vpn is slow again⏎Thanks,⏎Accounts Payable
my phone number changed how do i redo mfa
주문번호 2025«##########» 배송 언제 와요
운송장 «6###-####-####» 조회가 안돼요
39,800원 결제했는데 43,000원 빠져나갔어요
쿠폰코드 WELCOME10 적용이 안됨
배송지 변경 어떻게 하나요
사이즈 250 255 260 다 품절인가요
강남역 매장에 재고 있어요?
생일 쿠폰 언제 들어와요
2025년 3월 14일에 주문했는데 아직도 준비중
반품입니다 교환 아니고요
유통기한 2026.02.15 까지인거 맞나요
상품번호 «##########» 재입고 되나요
카드 무이자 3개월 되나요
정관장 홍삼정 240g 2개 주문했어요
제 이름이 잘못 적혀서 왔어요
환불 계좌는 어디서 등록해요
실손보험 4세대로 전환하면 얼마에요
사고는 2025.01.08 오후 3시쯤 났어요
경부고속도로 안성 근처에서 접촉사고요
대물 200000000원으로 올리고 싶어요
주민번호 뒷자리도 꼭 입력해야 하나요
저는 계약자입니다
질병코드 M51.2 보장되나요
만기일이 2045-06-30 맞죠?
2021년식 아반떼 주행거리 45000km
운전면허 딴지 1년 안됐는데 가입되나요
생년월일 입력칸이 안눌려요
세브란스병원 진단서도 되나요
자동이체 25일에서 10일로 바꿔주세요
여권 분실도 여행자보험 처리 돼요?
패치 2.4.1 이후로 계속 튕김
오류코드 «#####» 뜨면서 접속 안돼요
다이아 12000개 샀는데 안들어옴
저 뉴비입니다 전직 어디서 해요
전투력 «#########» 인데 입장이 안됨
2차 비번 까먹었어요 초기화좀
닉네임 변경권 얼마임
이순신 장수 카드 뽑았는데 사라졌어요
루페온 서버 점검 06:00~10:00 맞나요
강화 확률 0.35% 실화냐
이벤트 토큰 300개 증발함
아이피 차단은 며칠 가나요
나는 전설이다 업적 안깨져요
클라 버전 3.12.0.45 업뎃 무한로딩
저 진짜 화났어요
학수번호 CSE«####»-01 정원 늘려주세요
등록금 4,215,000원 분납 되나요
저는 복학생입니다 수강신청 언제에요
공학관 302호 몇시까지 열어요
2025-2학기 국가장학금 신청기간이요
학점 3.85/4.5 면 장학금 되나요
학생증 재발급 어디서 해요
토익 875점 졸업요건 되나요
정약용 관련 논문 열람이 안돼요
신입생이고 기숙사 신청하려구요
셔틀 서울대입구역 3번 출구에서 타나요
원서 마감이 250912 맞나요
개교기념일 5월 15일 휴강인가요
컴퓨터공학과입니다 전과 문의드려요
비밀번호가 만료됐다고 떠요
비번은 특수문자 꼭 넣어야돼요?
인증번호 6자리가 안와요
인사팀입니다 공유폴더 접근이 안돼요
접수번호 SR-2025-«#####» 진행상황이요
윈도우 11 23H2 업데이트 후 블루스크린
메일 용량 10240MB 꽉찼대요
api 키 발급은 어디서 받나요
[ERROR] 2025-05-20 14:22:31 연결 시간 초과 (code=10060)
5층 복합기 토너 없어요⏎모델 C3530
전화번호 바뀌면 OTP 다시 등록해야 하나요
법인카드로 결제 가능한가요
수고하세요 감사합니다
mi pedido «#########» no ha llegado todavía
olvidé mi contraseña y no recibo el código
Bestellnummer «3##-#######» wurde doppelt berechnet, 89,90 €
Wo kann ich meine IBAN ändern?
mon mot de passe est incorrect depuis la mise à jour 5.2.1
o jogo trava com erro 30005
注文番号「«############»」はいつ届きますか
l'esame è il 14/07/2025 in aula 3?"""
